"""Where a store keeps its files: what it asks of a folder or a bucket, and the folder."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Protocol

from obstore.exceptions import BaseError
from obstore.store import LocalStore

from regionseek.errors import DiskFull, StoreUnavailable

# obstore writes under the name and a number, and then renames.
DRAFT = "#[0-9]*"


class Files(Protocol):
    """A file appears whole or not at all. Trouble raises `Unavailable`; None means that it is absent."""

    def read(self, path: str) -> bytes | None: ...

    def opened(self, path: str) -> AbstractContextManager[IO[bytes] | None]:
        """For a file that may be too large for memory."""

    def write(self, files: Mapping[str, bytes]) -> None:
        """Returns once they would survive a power cut."""

    def stream(self, path: str, pieces: Iterator[memoryview]) -> None:
        """For a file that can be made again: a power cut may damage it."""

    def delete(self, paths: Sequence[str]) -> None: ...

    def paths(self, under: str) -> Iterator[str]: ...

    def drafts(self, pattern: str) -> list[Path]:
        """Half-written files: those of writers at work, and those that killed writers left."""


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._objects = LocalStore(self._root, mkdir=True)

    def __str__(self) -> str:
        return str(self._root)

    def read(self, path: str) -> bytes | None:
        with self.opened(path) as file:
            return file.read() if file else None

    @contextmanager
    def opened(self, path: str) -> Iterator[IO[bytes] | None]:
        with _reading():
            try:
                file = (self._root / path).open("rb")
            except FileNotFoundError:
                yield None
            else:
                with file:
                    yield file

    def write(self, files: Mapping[str, bytes]) -> None:
        with _writing():
            for path, data in files.items():
                # Writing a sound file again would put an acknowledged original at risk until the fsync.
                if self.read(path) != data:
                    self._objects.put(path, data, use_multipart=False)
            folders = {folder for path in files for folder in Path(path).parents}
            sync(self._root / path for path in [*map(Path, files), *folders])

    def stream(self, path: str, pieces: Iterator[memoryview]) -> None:
        with _writing():
            self._objects.put(path, pieces)

    def delete(self, paths: Sequence[str]) -> None:
        for path in paths:
            for each in [self._root / path, *self.drafts(path)]:
                with suppress(FileNotFoundError):
                    each.unlink()

    def paths(self, under: str) -> Iterator[str]:
        return (found["path"] for batch in self._objects.list(under, chunk_size=1000) for found in batch)

    def drafts(self, pattern: str) -> list[Path]:
        return list(self._root.glob(pattern + DRAFT))


def sync(paths: Iterable[Path]) -> None:
    """Returns once these files, or these folders' lists of names, would survive a power cut."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreUnavailable(f"A stored file cannot be read: {error.strerror}.") from error


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except (OSError, BaseError) as error:
        raise DiskFull("A file could not be stored. Is the disk full?") from error
