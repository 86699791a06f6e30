"""What TIFF needs beyond other formats: pages, and the signed and float samples that Pillow lacks."""

import io
from collections.abc import Iterator

import numpy as np
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import ImageFileDirectory_v2 as Directory

from regionseek.vision.colour import eight_bit

Tag = ExifTags.Base
PREVIEW_OR_MASK = 0b101  # Bits of NewSubfileType.
UNSIGNED, FLOAT = 1, 3
WHITE_IS_ZERO = 0


def pages(data: bytes) -> Iterator[tuple[int, Directory]]:
    """Each page's frame number and tags. A camera's raw file lists its preview alone, which then counts."""
    found = False
    for frame, tags in enumerate(_directories(data)):
        if not tags.get(Tag.NewSubfileType, 0) & PREVIEW_OR_MASK:
            found = True
            yield frame, tags
    if not found:
        yield 0, next(_directories(data))


def area(tags: Directory) -> int:
    return int(tags[Tag.ImageWidth]) * int(tags[Tag.ImageLength])


def read(data: bytes, frame: int, tags: Directory) -> Image.Image:
    bits, kind = tags.get(Tag.BitsPerSample, (1,)), tags.get(Tag.SampleFormat, (UNSIGNED,))[0]
    if (kind == UNSIGNED and bits[0] <= 16) or (kind == FLOAT and bits == (32,)):
        image = Image.open(io.BytesIO(data), formats=["TIFF"])
        image.seek(frame)
        if image.mode.startswith("I;16") and tags.get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO:
            return Image.fromarray(~np.asarray(image))  # Pillow inverts shallower samples only.
        return image
    import cv2  # Too heavy to load into every decoding process for the sake of these rare files.

    _, frames = cv2.imdecodemulti(
        np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED, range=(frame, frame + 1)
    )
    if not frames:
        raise OSError(f"its {bits[0]}-bit samples cannot be read")
    wide = np.nan_to_num(frames[0].astype(np.float32, copy=False), copy=False, posinf=0, neginf=0)
    wide = wide[..., 2::-1] if wide.ndim == 3 else wide
    return eight_bit(wide, wide)


def _directories(data: bytes) -> Iterator[Directory]:
    file, header = io.BytesIO(data), data[:16] if b"+" in data[2:4] else data[:8]
    offset, seen = Directory(header).next, {0}
    while offset not in seen:
        seen.add(offset)
        file.seek(offset)
        tags = Directory(header)
        tags.load(file)
        if Tag.ImageWidth not in tags or Tag.ImageLength not in tags:
            raise OSError("a page's header cannot be read")
        yield tags
        offset = tags.next
