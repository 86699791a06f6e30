"""Pictures of a few kinds, which their colours give away."""

import json

import numpy as np
from PIL import Image

from tests.pictures import saved, scene

HUES = {"red": 0, "green": 85, "blue": 170}


def tinted(colour, seed):
    """A scene of its own, in shades of one colour."""
    _, saturation, value = scene(seed).convert("HSV").split()
    hue = Image.new("L", value.size, HUES[colour])
    lifted = (Image.fromarray(np.asarray(band) // 2 + 120) for band in (saturation, value))
    return Image.merge("HSV", (hue, *lifted)).convert("RGB")


def fill(collection, each=6, colours=HUES):
    """Named as `red0.jpg`, with the field `colour`."""
    for colour in colours:
        files = {f"{colour}{n}.jpg": saved(tinted(colour, HUES[colour] + n)) for n in range(each)}
        collection.send(files, metadata=json.dumps({"colour": colour}))
    collection.site.settle(collection)
    return collection


def relabel(collection, image_id, **metadata):
    assert collection.http.patch(
        f"{collection.url}/images/{image_id}", json={"metadata": metadata}
    ).is_success
