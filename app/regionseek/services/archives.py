"""The files in a zip or tar archive, read one at a time and never written out under their own names."""

import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, cast

from regionseek.errors import Invalid
from regionseek.vision.signatures import is_picture

HEAD_BYTES = 512
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\x00")
UTF8_NAME = 0x800
ENCRYPTED = 0x1
ZIP64_END_BYTES = 98
TAR_PADDING_BYTES = 1 << 20
TAR_FILES = tarfile.REGTYPE + tarfile.AREGTYPE + tarfile.LNKTYPE + tarfile.SYMTYPE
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


class Link(BadArchive):
    """A tar's entry that has no bytes of its own."""


@dataclass(frozen=True)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()


Check = Callable[[int, int], None]
"""Raises if this many files, or this many bytes, are too many."""


def is_archive(head: bytes) -> bool:
    packed = head.startswith(ZIP + COMPRESSED) or head[257:262] == b"ustar"
    return packed and not is_picture(head)


def members(archive: IO[bytes]) -> Iterator[File]:
    """No folders and no devices. Read each before asking for the next."""
    return _zip_members(archive) if _is_zip(archive) else _tar_members(archive)


def census(archive: IO[bytes], check: Check) -> tuple[int, int]:
    """How many files and bytes it holds at least. Quicker than `members`, which reports any damage."""
    with suppress(*DAMAGE):
        return _zip_census(archive, check) if _is_zip(archive) else _tar_census(archive, check)
    return 0, 0


def _is_zip(archive: IO[bytes]) -> bool:
    archive.seek(0)
    mark = archive.read(4)
    archive.seek(0)
    return mark in ZIP


def _zip_members(archive: IO[bytes]) -> Iterator[File]:
    with zipfile.ZipFile(archive) as opened:
        for info in opened.infolist():
            if not info.is_dir():
                yield File(_zip_name(info), info.file_size, partial(_open_zipped, opened, info))


def _zip_census(archive: IO[bytes], check: Check) -> tuple[int, int]:
    check(_announced_entries(archive), 0)
    sizes = [member.size for member in _zip_members(archive)]
    return len(sizes), sum(sizes)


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
    """Without the flag for UTF-8, zipfile takes a name for CP437.

    macOS and `zip` write UTF-8 all the same. On Windows it is in a field beside the local code page's name.
    """
    name = info.filename
    if not (info.flag_bits & UTF8_NAME or name.isascii()):
        with suppress(UnicodeError):
            written = info.orig_filename.encode("cp437")
            name = (_unicode_path(info.extra, written) or written).decode()
    return name.replace("\\", "/")


def _unicode_path(extra: bytes, written: bytes) -> bytes | None:
    """Info-ZIP's field 0x7075: its size, the version 1, the CRC of the name as written, and the name."""
    found = re.search(rb"up(..)\x01" + re.escape(zlib.crc32(written).to_bytes(4, "little")), extra, re.DOTALL)
    return extra[found.end() : found.end(1) + int.from_bytes(found[1], "little")] if found else None


def _tar_members(archive: IO[bytes]) -> Iterator[File]:
    with tarfile.open(fileobj=archive) as opened:
        for info in opened:
            if info.isfile() or info.islnk() or info.issym():
                yield File(info.name.removeprefix("./"), info.size, partial(_open_tarred, opened, info))
        # tarfile takes a damaged header for the end, and stops short of a compressed stream's checksum.
        stream = _unpacked(opened)
        if stream.tell() % tarfile.BLOCKSIZE or stream.read(TAR_PADDING_BYTES).strip(b"\0"):
            raise tarfile.ReadError("a header cannot be read, so neither can the files after it")


def _open_tarred(archive: tarfile.TarFile, info: tarfile.TarInfo) -> IO[bytes]:
    if info.isfile() and (stream := archive.extractfile(info)):
        return stream
    raise Link("This is a link to another file. Pack it again with `tar --dereference --hard-dereference`.")


def _tar_census(archive: IO[bytes], check: Check) -> tuple[int, int]:
    """It reads only each header's kind and size, and stops at anything odd."""
    files = size = 0
    with tarfile.open(fileobj=archive) as opened, suppress(*DAMAGE):
        (stream := _unpacked(opened)).seek(0)
        while (length := int((header := stream.read(tarfile.BLOCKSIZE))[124:136].strip(b"\0"), 8)) >= 0:
            if header[156:157] in TAR_FILES:
                files, size = files + 1, size + length
                check(files, size)
            if length:
                stream.seek(length + -length % tarfile.BLOCKSIZE, io.SEEK_CUR)
    return files, size


def _unpacked(archive: tarfile.TarFile) -> IO[bytes]:
    return cast(IO[bytes], archive.fileobj)
