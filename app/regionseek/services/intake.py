"""One request's files, archives, URLs and folder as items, counted against its limits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from regionseek import folders
from regionseek.errors import Invalid, Problem, TooLarge
from regionseek.manifests import url_name
from regionseek.services import archives, fetching, names, originals
from regionseek.services.archives import BadArchive, File
from regionseek.services.holding import Holding
from regionseek.services.originals import MissingOriginal
from regionseek.settings import Settings
from regionseek.storage.items import Item
from regionseek.vision.signatures import SUFFIXES, is_picture

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
NOT_A_PICTURE = "not_a_picture", "This file is not a picture, or is a system's own."
EXCLUDED = "excluded", "An exclude pattern matches it."
ALREADY_INDEXED = "already_indexed", "The collection has this file under this name already."


@dataclass
class Intake:
    settings: Settings
    holding: Holding
    exclude: Sequence[str]
    files: int = 0
    size: int = 0

    def uploaded(self, file: File) -> Iterator[Item]:
        item = self._counted(file.name, 0)
        if (
            PurePosixPath(file.name).name.startswith("._")
            or set(file.name.split("/")) & folders.SYSTEM_FOLDERS
        ):
            yield item.skipped(*NOT_A_PICTURE)
            return
        with file.open() as stream:
            head = stream.read(archives.HEAD_BYTES)
            if is_picture(head) or not archives.is_archive(head):
                yield self._stored(item, file.size, head, stream)
                return
            stream.seek(0)
            try:
                yield from map(self._member, archives.members(stream, head, self._admit))
            except archives.DAMAGE as error:
                yield item.failed(_damaged(error))

    def linked(self, url: str) -> Item:
        try:
            fetching.checked(url)
            return replace(self._counted(url_name(url), 0), location=url)
        except (Invalid, ValueError):
            return self._counted(url, 0).failed(fetching.BadUrl("This is not an http:// or https:// URL."))

    def in_place(self, root: Path, indexed: Mapping[tuple[str, str], tuple[str, str]]) -> Iterator[Item]:
        """`indexed` gives the name and id of files that need not be read again, by location and stamp."""
        for found in folders.walk(root, self.exclude, partial(originals.is_listed, self.settings)):
            item, location = self._counted(found.name, 0), found.path.as_uri()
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

    def _counted(self, name: str, unpacked: int) -> Item:
        self._admit(1, unpacked)
        self.files += 1
        self.size += unpacked
        return Item(names.file_name(name))

    def _admit(self, files: int, unpacked: int) -> None:
        self.settings.enforce("max_files", self.files + files, "The number of files")
        self.settings.enforce(
            "max_upload_bytes", self.size + unpacked, "The archives' unpacked size in bytes"
        )


def _has_picture_suffix(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in SUFFIXES


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(archives.HEAD_BYTES)


def _damaged(error: Exception) -> BadArchive:
    return BadArchive(f"The archive is damaged or cut short: {str(error)[:200]!a}.")
