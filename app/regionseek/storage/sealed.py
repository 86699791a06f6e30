"""A payload followed by its CRC-32, written and read without a second copy of it in memory."""

import mmap
import os
import zlib
from collections.abc import Iterator
from typing import IO

SEAL_BYTES = 4
PIECE_BYTES = 1 << 20
# A mapping holds a descriptor, and a process has too few for thousands of small collections.
MAPPED_BYTES = 16 << 20


def pieces(payload: bytes | memoryview) -> Iterator[memoryview]:
    """The file's bytes, in order."""
    view = memoryview(payload).cast("B")
    yield from (view[start : start + PIECE_BYTES] for start in range(0, len(view), PIECE_BYTES))
    yield memoryview(zlib.crc32(view).to_bytes(SEAL_BYTES))


def opened(file: IO[bytes]) -> memoryview | None:
    """The payload, or None if it is damaged. It outlives the file, and a large one starts on a page."""
    size = file.seek(0, os.SEEK_END) - SEAL_BYTES
    if size <= 0 or not _is_sound(file, size):
        return None
    if size > MAPPED_BYTES:
        return memoryview(mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ))
    file.seek(0)
    return memoryview(file.read(size))


def _is_sound(file: IO[bytes], size: int) -> bool:
    """By reading: through a mapping, every page would become part of this process's memory."""
    file.seek(0)
    checksum = 0
    for start in range(0, size, PIECE_BYTES):
        checksum = zlib.crc32(file.read(min(PIECE_BYTES, size - start)), checksum)
    return file.read() == checksum.to_bytes(SEAL_BYTES)
