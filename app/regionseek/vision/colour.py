"""From a file's samples to the colours that a viewer shows: eight bits of sRGB, on an opaque ground."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

DEEP_MODES = ("F", "I", "I;16", "I;16B", "I;16L", "I;16N")
FULL_SCALES = (1, 255, 65535)
OVERVIEW_SIDE = 512
WHITE, GREY, BLACK = "#fff", "#808080", "#000"


def working_mode(image: Image.Image) -> str:
    """The mode in which this image's samples can be averaged."""
    if image.mode in DEEP_MODES:
        return "F"
    if image.has_transparency_data:
        return "RGBA"
    return {"1": "L", "L": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")


def workable(image: Image.Image) -> Image.Image:
    if image.mode in DEEP_MODES:
        return Image.fromarray(np.nan_to_num(np.asarray(image, np.float32), posinf=0, neginf=0))
    return image.convert(working_mode(image))


def displayed(part: Image.Image, whole: Image.Image) -> Image.Image:
    """A part in its working mode, as RGB. Range and ground come from the whole, so all its parts agree."""
    profile = whole.info.get("icc_profile")
    if part.mode == "F":
        part = eight_bit(np.asarray(part), _overview(whole))
    if part.mode != "RGBA":
        return _in_srgb(part, profile)
    ground = Image.new("RGB", part.size, _ground(_overview(whole)))
    ground.paste(_in_srgb(part.convert("L" if whole.mode in ("L", "LA") else "RGB"), profile), mask=part)
    return ground


def eight_bit(samples: np.ndarray, whole: np.ndarray) -> Image.Image:
    """Finite float32 samples, grey or RGB, scaled by the range of the picture that they are a part of."""
    black, white = _range(whole)
    levels = samples * np.float32(255 / (white - black))
    levels -= black * 255 / (white - black) - 0.5
    return Image.fromarray(levels.clip(0, 255, out=levels).astype(np.uint8))


def _overview(image: Image.Image) -> np.ndarray:
    size = min(image.width, OVERVIEW_SIDE), min(image.height, OVERVIEW_SIDE)
    return np.asarray(workable(image.resize(size, Image.Resampling.NEAREST)))


def _range(samples: np.ndarray) -> tuple[float, float]:
    """Black and white: a usual full scale if the samples fill a fair part of one, or else their extremes."""
    low, high = float(samples.min()), float(samples.max())
    for scale in FULL_SCALES:
        if low >= 0 and high <= scale and (high >= scale / 4 or low == high):
            return 0, scale
    return low, high if high > low else low + 1


def _ground(rgba: np.ndarray) -> str:
    """White, as on a page, unless a good part of the art and of its outline would vanish on it."""
    ink = rgba[..., 3] > rgba[..., 3].max() // 2
    around = np.pad(ink, 1, mode="edge")
    outline = ink & ~(around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:])
    light, dark = rgba[..., :3].min(axis=2) > 215, rgba[..., :3].max(axis=2) < 60
    if not outline.any() or min(light[ink].mean(), light[outline].mean()) < 0.2:
        return WHITE
    return GREY if dark[outline].mean() > 0.1 else BLACK


def _in_srgb(image: Image.Image, profile: object) -> Image.Image:
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile is damaged, is for another mode, or changes no colour, as most do not."""
    try:
        source, srgb = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
        transform = ImageCms.buildTransform(source, srgb, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except (OSError, ImageCms.PyCMSError):
        return None
    probe = Image.frombytes(mode, (16, 16), np.random.default_rng(0).bytes(16 * 16 * 4))
    change = np.asarray(transform.apply(probe), np.int16) - np.asarray(probe.convert("RGB"))
    return transform if np.abs(change).max() > 2 else None
