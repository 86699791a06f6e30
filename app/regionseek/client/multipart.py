"""A multipart body that streams from disk with one file open at a time, where httpx would hold them all."""

import json
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from regionseek.client.pictures import File

CHUNK_BYTES = 1 << 20
ESCAPES = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A", "\\": "\\\\"})


@dataclass(frozen=True)
class Multipart:
    """A list is a repeated field; other values go as text or JSON. It can be sent more than once."""

    fields: Mapping[str, Any]
    boundary: str = field(default_factory=lambda: secrets.token_hex(16))

    @property
    def headers(self) -> dict[str, str]:
        return {"Content-Type": f"multipart/form-data; boundary={self.boundary}"}

    def __iter__(self) -> Iterator[bytes]:
        # Each chunk costs both sides a system call, so small pieces travel together.
        held = bytearray()
        for piece in self._pieces():
            held += piece
            if len(held) >= CHUNK_BYTES:
                yield bytes(held)
                held.clear()
        yield bytes(held) + f"--{self.boundary}--\r\n".encode()

    def _pieces(self) -> Iterator[bytes]:
        for name, given in self.fields.items():
            for value in given if isinstance(given, list) else [given]:
                yield f'--{self.boundary}\r\nContent-Disposition: form-data; name="{name}"'.encode()
                yield from _part(value)
                yield b"\r\n"


def _part(value: Any) -> Iterator[bytes]:
    if isinstance(value, File):
        yield f'; filename="{value.name.translate(ESCAPES)}"\r\n\r\n'.encode()
        with value.open() as stream:
            yield from iter(lambda: stream.read(CHUNK_BYTES), b"")
    else:
        text = value if isinstance(value, str) else json.dumps(value)
        yield b"\r\n\r\n" + text.encode(errors="surrogateescape")
