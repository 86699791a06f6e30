"""Writing originals to the store, safe from the sweeper until rows refer to them."""

import hashlib
from typing import Self

from regionseek.services.capacity import require_room
from regionseek.services.service import Service
from regionseek.storage import blobs

FLUSH_BYTES = 32 << 20
FLUSH_FILES = 256


class Holding:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._unwritten: dict[str, bytes | None] = {}
        self._held: set[str] = set()

    def put(self, data: bytes, *, copy: bool = True) -> str:
        """Returns the content's hash. It is durable only after `flush`. A file in place needs no copy."""
        sha256 = hashlib.sha256(data).hexdigest()
        self._unwritten[sha256] = data if copy else self._unwritten.get(sha256)
        if len(self._unwritten) >= FLUSH_FILES or self._size() >= FLUSH_BYTES:
            self.flush()
        return sha256

    def flush(self) -> None:
        if self._unwritten:
            settings = self._service.settings
            require_room(settings, 0 if settings.store_url else self._size())
        if unheld := self._unwritten.keys() - self._held:
            with self._service.database.write() as connection:
                blobs.hold(connection, unheld)
            self._held |= unheld
        self._service.store.put_blobs(
            {key: data for key, data in self._unwritten.items() if data is not None}
        )
        self._unwritten = {}

    def _size(self) -> int:
        return sum(len(each) for each in self._unwritten.values() if each)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._held:
            with self._service.database.write() as connection:
                blobs.release(connection, self._held)
