"""The one place that opens picture files."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import pillow_heif
from PIL import Image, PngImagePlugin, UnidentifiedImageError

from regionseek.errors import DamagedImage, EmptyFile, NotAnImage, Problem, TooManyPixels
from regionseek.vision import tiff
from regionseek.vision.signatures import FORMATS, Format, format_of

MAX_PIXELS = 250_000_000

pillow_heif.register_heif_opener(depth_images=False, aux_images=False)
# Pillow's own limit is below a phone's 200 megapixels. This one only guards what it allocates while opening.
Image.MAX_IMAGE_PIXELS = 2**29
PngImagePlugin.MAX_TEXT_CHUNK = 2**25  # Editors write megabytes of history into XMP.
warnings.filterwarnings("ignore", module=r"PIL\.")  # It warns of odd metadata, which changes no pixel.


def count_pages(data: bytes) -> int:
    """A TIFF's pages. Any other picture has one: an animation stands for its first frame."""
    with _reading(data, MAX_PIXELS) as kind:
        return sum(1 for _ in tiff.pages(data)) if kind.name == "TIFF" else 1


@contextmanager
def opened(data: bytes, max_pixels: int, page: int) -> Iterator[tuple[Image.Image, Format]]:
    """A page, its pixels not yet read. Whatever goes wrong while it is open becomes a `BadImage`."""
    with _reading(data, max_pixels) as kind:
        if kind.name == "TIFF" and (found := next(islice(tiff.pages(data), page, None), None)):
            _check_pixels(tiff.area(found[1]), max_pixels)
            yield tiff.read(data, *found), kind
        elif page:
            raise NotAnImage(f"The file has no page {page + 1}.")
        else:
            image = Image.open(io.BytesIO(data), formats=[kind.name])
            _check_pixels(image.width * image.height, max_pixels)
            yield image, kind


@contextmanager
def _reading(data: bytes, max_pixels: int) -> Iterator[Format]:
    if not data:
        raise EmptyFile("The file is empty.")
    if (kind := format_of(data)) is None:
        names = ", ".join(kind.name for kind in FORMATS)
        raise NotAnImage(f"The file is not a picture of a known format: {names}.")
    try:
        yield kind
    except Problem:
        raise
    except Image.DecompressionBombError as error:
        pixels, ceiling = map(int, re.findall(r"\d+", str(error)))
        raise _too_many(pixels, min(max_pixels, ceiling)) from error
    except MemoryError as error:
        raise TooManyPixels("The picture's pixels do not fit in the memory that a decoder has.") from error
    except Exception as error:  # Decoders raise a dozen kinds, from OSError to KeyError, on bad bytes.
        cause = "its header cannot be read" if isinstance(error, UnidentifiedImageError) else str(error)
        raise DamagedImage(f"The {kind.name} file is damaged or cut short: {cause.strip()[:200]}.") from error


def _check_pixels(pixels: int, limit: int) -> None:
    if pixels > limit:
        raise _too_many(pixels, limit)


def _too_many(pixels: int, limit: int) -> TooManyPixels:
    return TooManyPixels(f"The picture has {pixels:,} pixels, and the limit, max_pixels, is {limit:,}.")
