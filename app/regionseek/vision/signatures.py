"""The kinds of file that count as pictures, known by their content. It loads no decoder."""

import re
from dataclasses import dataclass

HEAD_BYTES = 64


@dataclass(frozen=True)
class Format:
    name: str
    """Of its Pillow plugin."""
    media_type: str
    suffixes: str
    signature: bytes
    """A pattern that the file's first bytes match."""


FORMATS = (
    Format("JPEG", "image/jpeg", ".jpg .jpeg .jpe .jfif .mpo", rb"\xff\xd8\xff"),
    Format("PNG", "image/png", ".png .apng", rb"\x89PNG\r\n\x1a\n"),
    Format("WEBP", "image/webp", ".webp", rb"RIFF.{4}WEBP"),
    Format("GIF", "image/gif", ".gif", rb"GIF8[79]a"),
    Format("BMP", "image/bmp", ".bmp", rb"BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0"),
    Format("TIFF", "image/tiff", ".tif .tiff", rb"II[*+]\0|MM\0[*+]"),
    Format("JPEG2000", "image/jp2", ".jp2 .j2k .jpf .jpx", rb"\0\0\0\x0cjP  \r\n\x87\n|\xff\x4f\xff\x51"),
    Format("AVIF", "image/avif", ".avif .avifs", rb".{4}ftyp(m[is]f1(.{4})+?)?avi[fs]"),
    Format("HEIF", "image/heic", ".heic .heif .hif", rb".{4}ftyp(hei[cxms]|hev[cxms]|m[is]f1)"),
)
SUFFIXES = frozenset(suffix for kind in FORMATS for suffix in kind.suffixes.split())


def is_picture(head: bytes) -> bool:
    """Whether a file that starts with these bytes, of which 64 suffice, is of a known format."""
    return format_of(head) is not None


def format_of(data: bytes) -> Format | None:
    return next((kind for kind in FORMATS if re.match(kind.signature, data[:HEAD_BYTES], re.DOTALL)), None)
