"""The originals, by content hash, and the saved indexes, alike in a folder and in a bucket."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from regionseek.errors import StoreUnavailable
from regionseek.storage import sealed
from regionseek.storage.files import Files

MARK = "owner"
STRAYS = "strays/"
READS_AT_ONCE = 8


@dataclass(frozen=True)
class Store:
    files: Files
    owner: str | None = None
    """The id of the database whose store this is. A backup has none."""
    prefix: str = ""

    @property
    def strays(self) -> "Store":
        """The originals that a repair has set aside."""
        return replace(self, prefix=STRAYS)

    def mark(self) -> str | None:
        """The owner that the store itself names."""
        return None if (data := self.files.read(MARK)) is None else data.decode(errors="replace").strip()

    def put_mark(self) -> None:
        self.files.write({MARK: f"{self.owner}\n".encode()})

    def confirm(self) -> None:
        """A bucket that is gone, or a disk that is not mounted, has no files either: that is an outage."""
        if self.owner and self.mark() != self.owner:
            raise StoreUnavailable("The store is gone, or is no longer this database's.")

    def put_blobs(self, blobs: Mapping[str, bytes]) -> None:
        """Returns once they would survive a power cut."""
        if blobs:
            self.confirm()
            self.files.write({self._path("blobs", sha256): data for sha256, data in blobs.items()})

    def blob(self, sha256: str) -> bytes | None:
        if (data := self.files.read(self._path("blobs", sha256))) is None:
            self.confirm()
        return data

    def sound_blob(self, sha256: str) -> bytes | None:
        """None if it is missing or altered."""
        data = self.blob(sha256)
        return data if data is not None and hashlib.sha256(data).hexdigest() == sha256 else None

    def sound_blobs(self, hashes: Sequence[str]) -> Iterator[tuple[str, bytes | None]]:
        """In order, read a few at a time."""
        with ThreadPoolExecutor(READS_AT_ONCE) as threads:
            for start in range(0, len(hashes), READS_AT_ONCE):
                some = hashes[start : start + READS_AT_ONCE]
                yield from zip(some, threads.map(self.sound_blob, some), strict=True)

    def delete_blobs(self, hashes: Iterable[str]) -> None:
        self._delete([self._path("blobs", sha256) for sha256 in hashes])

    def put_index(self, token: str, data: bytes | memoryview) -> None:
        self.confirm()
        self.files.stream(self._path("indexes", token), sealed.pieces(data))

    def index(self, token: str) -> memoryview | None:
        """Read-only. None if it is missing or damaged: an index is only a cache, so the two are alike."""
        with self.files.opened(self._path("indexes", token)) as file:
            if file:
                return sealed.opened(file)
        self.confirm()
        return None

    def delete_index(self, token: str) -> None:
        self._delete([self._path("indexes", token)])

    def names(self, kind: Literal["blobs", "indexes"]) -> Iterator[str]:
        """The hashes or the tokens that have a file."""
        paths = self.files.paths(self.prefix + kind)
        return (name for path in paths if path == self._path(kind, name := path.rpartition("/")[2]))

    def listed(self, kind: Literal["blobs", "indexes"]) -> set[str]:
        self.confirm()
        return set(self.names(kind))

    def drafts(self) -> list[Path]:
        return [*self.files.drafts("blobs/*/*"), *self.files.drafts("indexes/*")]

    def _delete(self, paths: Sequence[str]) -> None:
        if paths:
            self.confirm()
            self.files.delete(paths)

    def _path(self, kind: Literal["blobs", "indexes"], name: str) -> str:
        return f"{self.prefix}blobs/{name[:2]}/{name}" if kind == "blobs" else f"{self.prefix}indexes/{name}"
