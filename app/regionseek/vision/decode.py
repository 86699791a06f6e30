"""The one decoder, for ingest and for search: from a file's bytes to what a viewer shows."""

import io
from contextlib import suppress

import numpy as np
from PIL import ExifTags, Image

from regionseek.box import Box
from regionseek.values import Frame, Picture
from regionseek.vision.colour import displayed, workable, working_mode
from regionseek.vision.formats import MAX_PIXELS, count_pages, opened
from regionseek.vision.signatures import SUFFIXES, is_picture

__all__ = ["MAX_PIXELS", "NO_PIXELS", "SUFFIXES", "count_pages", "decode", "is_picture", "preview"]

Size = tuple[int, int]
Turn = Image.Transpose

UPRIGHT = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_270,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_90,
}
FILTER = Image.Resampling.HAMMING  # For shrinking, as sharp as bicubic and as quick as bilinear.
REDUCING_GAP = 2
BAND_PIXELS = 4_000_000
NO_PIXELS = 0
"""As a side: only the picture's size is wanted."""


def decode(
    data: bytes, side: int, *, max_pixels: int = MAX_PIXELS, box: Box | None = None, page: int = 0
) -> Picture:
    """A page, or the part of it inside `box`, with its longer side reduced to `side` pixels at most.

    Raises a `BadImage` or a `BadBox`, and nothing else.
    """
    with opened(data, max_pixels, page) as (image, kind):
        orientation = _orientation(image)
        width, height = image.size[::-1] if orientation > 4 else image.size
        if side == NO_PIXELS:
            return Picture(np.empty((0, 0, 3), np.uint8), width, height, kind.media_type)
        frame = _as_stored(box.frame(width, height), orientation) if box else (0, 0, 1, 1)
        shown = displayed(_reduced(image, frame, side), image)
        if orientation in UPRIGHT:
            shown = shown.transpose(UPRIGHT[orientation])
        pages = 1 if page or box else count_pages(data)
        return Picture(np.asarray(shown), width, height, kind.media_type, pages)


def preview(picture: Picture, side: int) -> bytes:
    """A JPEG with no metadata, its longer side `side` pixels at most."""
    image, data = Image.fromarray(picture.pixels), io.BytesIO()
    image.resize(_fitted(*image.size, side), FILTER).save(data, "JPEG", quality=82)
    return data.getvalue()


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied, from 1 to 8."""
    if image.format in ("TIFF", "HEIF"):  # Their decoders turn the pixels themselves.
        return 1
    if image.format == "PNG":  # Its EXIF may follow its pixels.
        image.load()
    exif = Image.Exif()
    with suppress(Exception):  # A viewer shows a sound picture whatever its EXIF holds.
        exif.load(image.info.get("exif", b""))
        if (orientation := exif.get(ExifTags.Base.Orientation)) in UPRIGHT:
            return int(orientation)
    return 1


def _as_stored(frame: Frame, orientation: int) -> Frame:
    """Where a frame of the upright picture lies among the pixels as the file has them."""
    left, top, right, bottom = frame
    if orientation > 4:
        left, top, right, bottom = top, left, bottom, right
    if orientation in (2, 3, 7, 8):
        left, right = 1 - right, 1 - left
    if orientation in (3, 4, 6, 7):
        top, bottom = 1 - bottom, 1 - top
    return left, top, right, bottom


def _fitted(width: int, height: int, side: int) -> Size:
    scale = min(side / max(width, height), 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def _reduced(image: Image.Image, frame: Frame, side: int) -> Image.Image:
    """The frame's part, in the image's working mode."""
    box = Box.of(frame, *image.size)
    size = _fitted(box.width, box.height, side)
    if size == (box.width, box.height) and image.mode == "RGB" and not image.has_transparency_data:
        return image if size == image.size else image.crop(_corners(box))
    # A JPEG decodes at down to an eighth of its size, and a HEIC may hold a large enough thumbnail.
    drafted = image.draft(None, (size[0] * image.width // box.width, size[1] * image.height // box.height))
    width, height = drafted[1][2:] if drafted else image.size
    image.load()
    if image.mode != working_mode(image) or image.mode in ("RGBA", "F"):
        return _in_bands(image, Box.of(frame, *image.size), size)
    left, top, right, bottom = frame
    return image.resize(
        size, FILTER, (left * width, top * height, right * width, bottom * height), REDUCING_GAP
    )


def _in_bands(image: Image.Image, box: Box, size: Size) -> Image.Image:
    """Converts and reduces a few rows at a time, so that a huge picture is never in memory twice."""
    factor = max(max(box.width, box.height) // (max(size) * REDUCING_GAP), 1)
    rows = max(BAND_PIXELS // (box.width * factor), 1) * factor
    left, top, right, bottom = _corners(box)
    reduced = Image.new(working_mode(image), (-(-box.width // factor), -(-box.height // factor)))
    for start in range(top, bottom, rows):
        band = workable(image.crop((left, start, right, min(start + rows, bottom))))
        reduced.paste(band.reduce(factor), (0, (start - top) // factor))
    return reduced.resize(size, FILTER, (0, 0, box.width / factor, box.height / factor))


def _corners(box: Box) -> tuple[int, int, int, int]:
    return box.x, box.y, box.x + box.width, box.y + box.height
