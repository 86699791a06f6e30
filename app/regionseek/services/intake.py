"""One request's files, archives, URLs and folder as items."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from regionseek import folders
from regionseek.errors import Invalid, Problem, TooLarge
from regionseek.filenames import storable, url_name
from regionseek.services import archives, fetching, names, originals
from regionseek.services.archives import BadArchive, File, Link
from regionseek.services.holding import Holding
from regionseek.services.originals import MissingOriginal
from regionseek.services.quota import Quota
from regionseek.settings import Settings
from regionseek.storage.items import Item
from regionseek.vision.signatures import SUFFIXES, is_picture

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
NOT_A_PICTURE = "not_a_picture", "This file is not a picture, or is a system's own."
EXCLUDED = "excluded", "An exclude pattern matches it."
ALREADY_INDEXED = "already_indexed", "The collection has this file under this name already."


@dataclass(frozen=True)
class Intake:
    settings: Settings
    holding: Holding
    exclude: Sequence[str]
    quota: Quota

    def uploaded(self, file: File) -> Iterator[Item]:
        item = self._counted(file.name)
        if (
            PurePosixPath(file.name).name.startswith("._")
            or set(file.name.split("/")) & folders.SYSTEM_FOLDERS
        ):
            yield item.skipped(*NOT_A_PICTURE)
            return
        with file.open() as stream:
            head = stream.read(archives.HEAD_BYTES)
            if not archives.is_archive(head):
                yield self._stored(item, file.size, head, stream)
                return
            try:
                yield from map(self._member, archives.members(stream))
            except archives.DAMAGE as error:
                yield item.failed(_damaged(error))

    def linked(self, url: str) -> Item:
        name = "an invalid URL"
        try:
            name = url_name(url)
            fetching.checked(url)
        except Invalid:
            return self._counted(name).failed(fetching.BadUrl("This is not an http:// or https:// URL."))
        return replace(self._counted(name), location=url)

    def in_place(self, root: Path, indexed: Mapping[tuple[str, str], tuple[str, str]]) -> Iterator[Item]:
        """`indexed` gives the name and id of files that need not be read again, by location and stamp."""
        walk = folders.walk(root, self.exclude, partial(originals.is_listed, self.settings))
        walked = list(islice(walk, self.settings.max_files + 1))
        self.quota.check(len(walked))
        for found in walked:
            item, location = self._counted(found.name), found.path.as_uri()
            if found.kind in ("clutter", "excluded"):
                yield item.skipped(*(EXCLUDED if found.kind == "excluded" else NOT_A_PICTURE))
                continue
            try:
                if found.kind == "unreadable":
                    raise MissingOriginal(
                        "This is a folder that may not be read, a broken link, or no regular file."
                    )
                name, image_id = indexed.get((location, originals.stamp(found.path.stat())), (None, None))
                if name == item.name:
                    yield replace(item, image_id=image_id).skipped(*ALREADY_INDEXED)
                elif _has_picture_suffix(found.name) or is_picture(
                    _head(originals.listed(self.settings, found.path))
                ):
                    yield replace(item, location=location)
                else:
                    yield item.skipped(*NOT_A_PICTURE)
            except OSError as error:
                yield item.failed(MissingOriginal(f"The file cannot be read: {error.strerror}."))
            except Problem as problem:
                yield item.failed(problem)

    def _member(self, file: File) -> Item:
        item = self._counted(file.name, file.size)
        if folders.is_excluded(file.name, self.exclude):
            return item.skipped(*EXCLUDED)
        if folders.is_clutter(file.name):
            return item.skipped(*NOT_A_PICTURE)
        try:
            with file.open() as stream:
                head = stream.read(archives.HEAD_BYTES)
                if is_picture(head) or _has_picture_suffix(file.name):
                    return self._stored(item, file.size, head, stream)
        except Link as problem:
            return item.failed(problem) if _has_picture_suffix(file.name) else item.skipped(*NOT_A_PICTURE)
        except BadArchive as problem:
            return item.failed(problem)
        except archives.DAMAGE as error:
            return item.failed(_damaged(error))
        if file.name.lower().endswith(ARCHIVE_SUFFIXES):
            return item.failed(BadArchive("An archive inside an archive is not opened. Send it by itself."))
        return item.skipped(*NOT_A_PICTURE)

    def _stored(self, item: Item, size: int, head: bytes, rest: IO[bytes]) -> Item:
        try:
            self.settings.enforce("max_file_bytes", size, "The file's size in bytes")
        except TooLarge as problem:
            return item.failed(problem)
        sha256 = self.holding.put(head + rest.read(size))
        return replace(item, image_id=names.default_image_id(item.name, sha256), sha256=sha256)

    def _counted(self, name: str, unpacked: int = 0) -> Item:
        self.quota.take(1, unpacked)
        return Item(storable(name))


def _has_picture_suffix(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in SUFFIXES


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(archives.HEAD_BYTES)


def _damaged(error: Exception) -> BadArchive:
    return BadArchive(f"The archive is damaged or cut short: {str(error)[:200]!a}.")
