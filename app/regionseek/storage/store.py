"""Files: the originals, by content hash, and the saved indexes."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from obstore.exceptions import BaseError
from obstore.store import LocalStore

from regionseek.errors import DiskFull
from regionseek.storage import sealed

# obstore writes under the name and a number, and then renames.
DRAFT = "#[0-9]*"


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._objects = LocalStore(self._folder, mkdir=True)

    def put_blobs(self, blobs: Mapping[str, bytes]) -> None:
        """Returns once they would survive a power cut."""
        try:
            self._put_durably({Path(_blob_path(sha256)): data for sha256, data in blobs.items()})
        except (OSError, BaseError) as error:
            raise DiskFull("The originals could not be stored. Is the disk full?") from error

    def _put_durably(self, paths: Mapping[Path, bytes]) -> None:
        for path, data in paths.items():
            # Writing a sound file again would put an acknowledged original at risk until the fsync.
            if self._get(path.as_posix()) != data:
                self._objects.put(path.as_posix(), data, use_multipart=False)
        sync(self._folder / path for path in [*paths, *{folder for each in paths for folder in each.parents}])

    def blob(self, sha256: str) -> bytes | None:
        return self._get(_blob_path(sha256))

    def sound_blob(self, sha256: str) -> bytes | None:
        """None if it is missing or altered."""
        data = self.blob(sha256)
        return data if data is not None and hashlib.sha256(data).hexdigest() == sha256 else None

    def delete_blob(self, sha256: str) -> None:
        self._delete(_blob_path(sha256))

    def put_index(self, token: str, data: bytes | memoryview) -> None:
        try:
            self._objects.put(_index_path(token), sealed.pieces(data))
        except (OSError, BaseError) as error:
            raise DiskFull("The index could not be saved. Is the disk full?") from error

    def index(self, token: str) -> memoryview | None:
        """Read-only. None if it is missing or damaged: an index is only a cache, so the two are alike."""
        with suppress(FileNotFoundError), (self._folder / _index_path(token)).open("rb") as file:
            return sealed.opened(file)
        return None

    def delete_index(self, token: str) -> None:
        self._delete(_index_path(token))

    def listed(self, kind: Literal["blobs", "indexes"]) -> set[str]:
        """The hashes or the tokens that have a file."""
        path_of = _blob_path if kind == "blobs" else _index_path
        paths = (found["path"] for batch in self._objects.list(kind, chunk_size=1000) for found in batch)
        return {name for path in paths if path == path_of(name := path.rpartition("/")[2])}

    def drafts(self) -> list[Path]:
        """Half-written files: those of writers at work, and those that killed writers left."""
        return [path for kind in ("blobs/*", "indexes") for path in self._folder.glob(f"{kind}/*{DRAFT}")]

    def _get(self, path: str) -> bytes | None:
        with suppress(FileNotFoundError):
            return self._objects.get(path).bytes().to_bytes()
        return None

    def _delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            self._objects.delete(path)
        for draft in self._folder.glob(path + DRAFT):
            draft.unlink(missing_ok=True)


def sync(paths: Iterable[Path]) -> None:
    """Returns once these files, or these folders' lists of names, would survive a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _blob_path(sha256: str) -> str:
    return f"blobs/{sha256[:2]}/{sha256}"


def _index_path(token: str) -> str:
    return f"indexes/{token}"
