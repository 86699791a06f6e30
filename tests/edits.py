"""Photos that ship with scikit-image, the edits that people make to them, and their keypoints."""

import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps
from skimage import data

from regionseek.values import Picture
from regionseek.vision.keypoints import Keypoints
from tests.pictures import saved


@cache
def photo(name):
    return Image.fromarray(getattr(data, name)()).convert("RGB").resize((400, 320))


def keypoints(image, **settings):
    return Keypoints(**settings).extract(Picture(np.asarray(image), *image.size, "image/png"), None)


@cache
def keypoints_of(name):
    return keypoints(photo(name))


def pasted(image, ground, box):
    ground = ground.copy()
    ground.paste(image.resize((box[2] - box[0], box[3] - box[1])), box)
    return ground


def lettered(image, text="PHOTO STOCK", top=0.45):
    image, font = image.copy(), ImageFont.load_default(image.width // 9)
    place = image.width * 0.1, image.height * top
    ImageDraw.Draw(image).text(place, text, "white", font, stroke_width=2, stroke_fill="black")
    return image


EDITS = {
    "cropped": lambda image: image.crop((120, 60, 300, 200)),
    "inset": lambda image: pasted(image, photo("rocket"), (30, 40, 210, 184)),
    "captioned": lambda image: lettered(ImageOps.expand(image, 50, "white"), top=0.7),
    "mirrored": ImageOps.mirror,
    "turned": lambda image: image.rotate(90, expand=True),
    "tilted": lambda image: image.rotate(25, Image.Resampling.BICUBIC),
    "stretched": lambda image: image.resize((400, 250)),
    "worn": lambda image: Image.open(io.BytesIO(saved(image.resize((130, 104)), quality=20))),
    "grey": lambda image: image.convert("L").convert("RGB"),
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(3)),
}
