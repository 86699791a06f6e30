"""Writing originals to the store, safe from the sweeper until rows refer to them."""

import hashlib
from typing import Self

from regionseek.services.service import Service
from regionseek.storage import blobs

FLUSH_BYTES = 32 << 20
FLUSH_FILES = 256


class Holding:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._unwritten: dict[str, bytes] = {}
        self._held: set[str] = set()

    def put(self, data: bytes) -> str:
        """Returns the content's hash. It is durable only after `flush`."""
        sha256 = hashlib.sha256(data).hexdigest()
        if sha256 not in self._held:
            self._unwritten[sha256] = data
        if len(self._unwritten) >= FLUSH_FILES or sum(map(len, self._unwritten.values())) >= FLUSH_BYTES:
            self.flush()
        return sha256

    def flush(self) -> None:
        if self._unwritten:
            with self._service.database.write() as connection:
                blobs.hold(connection, self._unwritten)
            self._held |= self._unwritten.keys()
            self._service.store.put_blobs(self._unwritten)
            self._unwritten = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._held:
            with self._service.database.write() as connection:
                blobs.release(connection, self._held)
