"""The files in a zip or tar archive, read one at a time and never written out under their own names."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, cast

from regionseek.errors import Invalid

HEAD_BYTES = 512
COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\x00")
UTF8_NAME = 0x800
ENCRYPTED = 0x1
ZIP64_END_BYTES = 98
# What the standard library raises on archives that are cut short, corrupt, or packed in a way it lacks.
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    OverflowError,
    NotImplementedError,
)


class BadArchive(Invalid):
    code = "bad_archive"


@dataclass(frozen=True)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()


def is_archive(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06", *COMPRESSED)) or head[257:262] == b"ustar"


def members(
    archive: IO[bytes], head: bytes, foresee: Callable[[int, int], None] = lambda *_: None
) -> Iterator[File]:
    """Regular files only: no links and no devices. Read each before asking for the next.

    A zip has a directory, so `foresee` first learns how many files it holds, and how many bytes.
    """
    return _zip_members(archive, foresee) if head.startswith(b"PK") else _tar_members(archive)


def _zip_members(archive: IO[bytes], foresee: Callable[[int, int], None]) -> Iterator[File]:
    foresee(_announced_entries(archive), 0)
    with zipfile.ZipFile(archive) as opened:
        files = [info for info in opened.infolist() if not info.is_dir()]
        foresee(len(files), sum(info.file_size for info in files))
        for info in files:
            yield File(_zip_name(info), info.file_size, partial(_open_zipped, opened, info))


def _announced_entries(archive: IO[bytes]) -> int:
    """Of a zip with over 65,535, folders included. zipfile would first read them all into memory."""
    archive.seek(max(archive.seek(0, io.SEEK_END) - ZIP64_END_BYTES, 0))
    end = archive.read()
    return int.from_bytes(end[32:40], "little") if end.startswith(b"PK\x06\x06") else 0


def _open_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & ENCRYPTED:
        raise BadArchive("This file in the archive needs a password. Pack it again without one.")
    return archive.open(info)


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS and `zip` write UTF-8 without the flag that says so, and zipfile then takes it for CP437."""
    name = info.filename.replace("\\", "/")
    try:
        return name if info.flag_bits & UTF8_NAME else name.encode("cp437").decode()
    except UnicodeError:
        return name


def _tar_members(archive: IO[bytes]) -> Iterator[File]:
    with tarfile.open(fileobj=archive) as opened:
        for info in opened:
            if info.isfile():
                read = cast(Callable[[], IO[bytes]], partial(opened.extractfile, info))
                yield File(info.name.removeprefix("./"), info.size, read)
