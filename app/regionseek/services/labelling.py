"""Giving an ingest's items their ids and metadata."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from regionseek.errors import Invalid
from regionseek.filenames import path_of, storable
from regionseek.manifests import Line, manifest_of, matched
from regionseek.services import names
from regionseek.services.intake import NOT_A_PICTURE
from regionseek.storage.images import Metadata
from regionseek.storage.items import Item
from regionseek.vision.signatures import SUFFIXES


class MissingFile(Invalid):
    code = "missing_file"


@dataclass(frozen=True)
class Labels:
    shared: Metadata | None
    """For every file. A line's takes precedence, key by key."""
    lines: Sequence[Line]

    @classmethod
    def of(cls, metadata: Any, manifest: Sequence[Line], files: Collection[str]) -> "Labels":
        if not _is_by_file(metadata, files):
            return cls(None if metadata is None else names.metadata(metadata), manifest)
        if manifest:
            raise Invalid("Send metadata by file either in manifest or in metadata.")
        return cls(None, manifest_of(metadata))

    def on(self, items: Sequence[Item], exclude: Sequence[str]) -> list[Item]:
        """With a failed item for each line that names no file."""
        lines, strays = matched(self.lines, {i.name for i in items if i.code != NOT_A_PICTURE[0]}, exclude)
        missing = MissingFile("The manifest names this file, and the request does not have it.")
        return [
            *(self._on(item, lines.get(item.name)) if item.state == "pending" else item for item in items),
            *(Item(storable(line.file)).failed(missing) for line in strays),
        ]

    def _on(self, item: Item, line: Line | None) -> Item:
        own = line and line.metadata
        item = replace(item, metadata=names.metadata({**(self.shared or {}), **own}) if own else self.shared)
        if line and line.id is not None:
            return replace(item, image_id=names.image_id(line.id), id_given=True)
        return item


def may_be_by_file(metadata: Any) -> bool:
    if isinstance(metadata, dict):
        return bool(metadata) and all(isinstance(value, dict) for value in metadata.values())
    return isinstance(metadata, list)


def _is_by_file(metadata: Any, files: Collection[str]) -> bool:
    """`{"a.jpg": {...}}` is, and so is a near miss, which is then refused. `{"size": {...}}` is not."""
    if not (isinstance(metadata, dict) and may_be_by_file(metadata)):
        return isinstance(metadata, list)
    stems, keys = {_path(name).stem for name in files}, map(_path, metadata)
    return any(key.stem in stems or key.suffix in SUFFIXES or len(key.parts) > 1 for key in keys)


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(path_of(name).lower())
