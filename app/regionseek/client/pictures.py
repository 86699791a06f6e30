"""A picture, however a program holds it, as a named file. Pillow is loaded only for pixels."""

import io
import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from regionseek.errors import Invalid
from regionseek.filenames import sendable

if TYPE_CHECKING:
    import numpy as np
    import PIL.Image

Picture: TypeAlias = "str | os.PathLike[str] | bytes | IO[bytes] | PIL.Image.Image | np.ndarray"

PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")


@dataclass(frozen=True)
class File:
    name: str
    content: Path | bytes

    @property
    def size(self) -> int:
        return self.content.stat().st_size if isinstance(self.content, Path) else len(self.content)

    def open(self) -> IO[bytes]:
        return self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content)

    def read(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content


def file_of(picture: Picture, name: str | None = None) -> File:
    """A path is read only when it is sent."""
    if isinstance(picture, str | os.PathLike):
        return File(sendable(name or Path(picture).name), Path(picture))
    own = getattr(picture, "filename", None) or getattr(picture, "name", None)
    return File(sendable(name or (Path(own).name if isinstance(own, str) else "")), _encoded(picture))


def _encoded(picture: Any) -> bytes:
    if isinstance(picture, bytes | bytearray | memoryview):
        return bytes(picture)
    if hasattr(picture, "read"):
        if picture.seekable():
            picture.seek(0)
        return bytes(picture.read())
    if not hasattr(picture, "__array__") and not hasattr(picture, "getexif"):
        raise TypeError(f"A picture is a path, bytes, a file, a PIL image or an array, not {type(picture)}.")
    return _saved(picture if hasattr(picture, "getexif") else _image(picture.__array__()))


def _image(array: "np.ndarray") -> "PIL.Image.Image":
    from PIL import Image

    grey = array.ndim == 2 and array.dtype.name in ("bool", "uint8", "uint16")
    if not (grey or (array.ndim == 3 and array.shape[2] in (3, 4) and array.dtype.name == "uint8")):
        raise Invalid(
            "An array is uint8 RGB or RGBA, of shape (rows, columns, 3 or 4), or grey, of shape "
            f"(rows, columns). This one is {array.dtype}, of shape {array.shape}."
        )
    return Image.fromarray(array)


def _saved(image: "PIL.Image.Image") -> bytes:
    """Without loss, and upright, as the file that it came from would be."""
    from PIL import ImageOps

    data = io.BytesIO()
    kind = "PNG" if image.mode in PNG_MODES else "TIFF"
    ImageOps.exif_transpose(image).save(data, kind, compress_level=1)
    return data.getvalue()
