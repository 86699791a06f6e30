"""A multipart body, streamed into one temporary file.

Starlette gives each part a buffer and a descriptor of its own, which thousands of files would exhaust.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

from python_multipart.multipart import MultipartParser, parse_options_header

from regionseek.errors import Invalid
from regionseek.services.archives import File

# How browsers and HTTP clients write the characters that would end a header's value.
ESCAPES = {"%22": '"', "%0D": "\r", "%0A": "\n"}


class Window(io.RawIOBase):
    """A stretch of another file, as a file."""

    def __init__(self, file: IO[bytes], start: int, size: int) -> None:
        self._file, self._start, self._size, self._position = file, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._size)[whence], 0)
        return self._position

    def read(self, size: int = -1, /) -> bytes:
        left = max(self._size - self._position, 0)
        self._file.seek(self._start + min(self._position, self._size))
        data = self._file.read(left if size < 0 else min(size, left))
        self._position += len(data)
        return data


@dataclass
class Parts:
    """Feed it with `write`; `finish` gives each part's field name, whether it is a file, and its content."""

    spool: IO[bytes]
    boundary: bytes
    check_count: Callable[[int], None]
    _parts: list[tuple[str, bool, File]] = field(default_factory=list)
    _header: bytes = b""
    _value: bytes = b""
    _disposition: bytes = b""
    _start: int = 0
    _ended: bool = False

    def __post_init__(self) -> None:
        events = ("header_field", "header_value", "header_end", "part_data", "part_end", "end")
        callbacks: Any = {f"on_{event}": getattr(self, f"_on_{event}") for event in events}
        self.write = MultipartParser(self.boundary, callbacks).write

    def finish(self) -> list[tuple[str, bool, File]]:
        if not self._ended:
            raise Invalid("The multipart body ends before its closing boundary. Send it again.")
        return self._parts

    def _on_header_field(self, data: bytes, start: int, end: int) -> None:
        self._header += data[start:end]

    def _on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._value += data[start:end]

    def _on_header_end(self) -> None:
        if self._header.lower() == b"content-disposition":
            self._disposition = self._value
        self._header = self._value = b""

    def _on_part_data(self, data: bytes, start: int, end: int) -> None:
        self.spool.write(memoryview(data)[start:end])

    def _on_part_end(self) -> None:
        options = parse_options_header(self._disposition)[1]
        size = self.spool.tell() - self._start
        content: Any = partial(Window, self.spool, self._start, size)
        file = File(_text(options.get(b"filename", b"")), size, content)
        self._parts.append((_text(options.get(b"name", b"")), b"filename" in options, file))
        self.check_count(len(self._parts))
        self._disposition, self._start = b"", self._start + size

    def _on_end(self) -> None:
        self._ended = True


def _text(value: bytes) -> str:
    text = value.decode(errors="replace")
    for escape, character in ESCAPES.items():
        text = text.replace(escape, character)
    return text
