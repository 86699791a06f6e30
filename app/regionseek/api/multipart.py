"""A multipart body, streamed into one temporary file.

Starlette gives each part a buffer and a descriptor of its own, which thousands of files would exhaust, and
takes seconds to reach the limit on files. Here only the boundaries are looked for until the body ends.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import IO, Any

from python_multipart.multipart import parse_options_header

from regionseek.errors import Invalid
from regionseek.services.archives import File

CRLF = b"\r\n"
HEAD_BYTES = 8192
DISPOSITION = re.compile(rb"\r\ncontent-disposition:([^\r]*)", re.IGNORECASE)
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


@dataclass(frozen=True)
class Part:
    field: str
    is_file: bool
    content: File


class Parts:
    """Feed it with `write`, and then iterate. The syntax is that of RFC 2046, section 5.1.1."""

    def __init__(self, spool: IO[bytes], boundary: bytes) -> None:
        if not boundary:
            raise Invalid("The Content-Type of a multipart body needs its boundary. Let your client set it.")
        self._spool, self._delimiter = spool, CRLF + b"--" + boundary
        self._edges: list[int] = []
        # What a delimiter that the next chunk completes may have begun with. The first has no line before it.
        self._tail = CRLF

    def write(self, chunk: bytes) -> None:
        data, offset, at = self._tail + chunk, self._spool.tell() - len(self._tail), -1
        size = len(self._delimiter)
        # The next two bytes tell a delimiter from a line that only starts like one.
        while (at := data.find(self._delimiter, at + 1, -2)) >= 0:
            if data.startswith((CRLF, b"--", b" ", b"\t"), at + size):
                self._edges.append(offset + at)
        self._tail = data[-size - 1 :]
        self._spool.write(chunk)

    def __len__(self) -> int:
        return max(len(self._edges) - 1, 0)

    def __iter__(self) -> Iterator[Part]:
        for disposition, start, size in self._spans():
            options = parse_options_header(disposition)[1]
            opener: Any = partial(Window, self._spool, start, size)
            content = File(_text(options.get(b"filename", b"")), size, opener)
            yield Part(_text(options.get(b"name", b"")), b"filename" in options, content)

    def count(self, field: str) -> int:
        """How many parts it has at least, in much less time than iterating takes."""
        mark = f'; name="{field}"'.encode()
        return sum(mark in disposition for disposition, _, _ in self._spans())

    def _spans(self) -> Iterator[tuple[bytes, int, int]]:
        """Each part's Content-Disposition, and the start and the size of its content."""
        for edge, end in zip_longest(self._edges, self._edges[1:]):
            self._spool.seek(start := edge + len(self._delimiter))
            head = self._spool.read(2 if end is None else min(end + 2 - start, HEAD_BYTES))
            if head.startswith(b"--"):
                return
            if end is None:
                break
            headers, blank, _ = head.partition(2 * CRLF)
            if not (blank and (disposition := DISPOSITION.search(headers))):
                raise Invalid("The multipart body is malformed: a part has no Content-Disposition.")
            start += len(headers) + len(blank)
            yield disposition[1], start, max(end - start, 0)
        raise Invalid("The multipart body ends before its closing boundary. Send it again.")


def _text(value: bytes) -> str:
    text = value.decode(errors="replace")
    for escape, character in ESCAPES.items():
        text = text.replace(escape, character)
    return text
