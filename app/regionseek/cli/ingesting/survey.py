"""What the paths of an ingest hold. No more than the first bytes of a file are read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from regionseek import folders
from regionseek.errors import Invalid
from regionseek.filenames import is_url, sendable, url_name
from regionseek.services import archives
from regionseek.vision.signatures import SUFFIXES, is_picture

Kind = Literal["picture", "archive", "url", "other", "clutter", "excluded", "unreadable"]


@dataclass(frozen=True)
class Entry:
    name: str
    """As the service will list it."""
    location: Path | str
    kind: Kind
    id: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    columns: Sequence[str] = ()
    """Of the manifest, if that has a row for it."""


@dataclass(frozen=True)
class Origin:
    """A folder, or all the files and URLs that were named one by one."""

    root: Path | None
    source: str | None
    entries: Sequence[Entry]

    def of_kind(self, *kinds: Kind) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind in kinds]


def survey(paths: Sequence[str], exclude: Sequence[str], source: str | None) -> list[Origin]:
    for path in paths:
        if not (is_url(path) or os.path.exists(path)):  # noqa: PTH110 (pathlib takes "" for ".")
            raise Invalid(f"{path!r} does not exist. If it is on another disk, is that mounted?")
    places = [path if is_url(path) else Path(path) for path in dict.fromkeys(paths)]
    roots = dict.fromkeys(each.resolve() for each in places if isinstance(each, Path) and each.is_dir())
    if source and len(roots) > 1:
        raise Invalid("A source is one folder. Ingest these one at a time, each with its own --source.")
    loose = [_named(each, exclude) for each in places if isinstance(each, str) or not each.is_dir()]
    origins = [Origin(root, source or sendable(str(root)), _within(root, exclude)) for root in roots]
    return [*origins, Origin(None, source, loose)] if loose else origins


def _within(root: Path, exclude: Sequence[str]) -> list[Entry]:
    """Archives in a folder stay shut, as they do when the service indexes it in place."""
    entries = []
    for found in folders.walk(root, exclude):
        kind = _kind(found.path) if found.kind == "file" else found.kind
        entries.append(Entry(sendable(found.name), found.path, "other" if kind == "archive" else kind))
    return entries


def _named(place: Path | str, exclude: Sequence[str]) -> Entry:
    if isinstance(place, str):
        return Entry(url_name(place), place, "url")
    if folders.is_excluded(place.as_posix(), exclude):
        return Entry(sendable(place.name), place, "excluded")
    return Entry(sendable(place.name), place, _kind(place) if place.is_file() else "unreadable")


def _kind(path: Path) -> Kind:
    """A damaged `.jpg` counts as a picture, so that it fails with its reason and is not passed over."""
    if path.suffix.lower() in SUFFIXES:
        return "picture" if os.access(path, os.R_OK) else "unreadable"
    try:
        with path.open("rb", buffering=0) as file:
            head = file.read(archives.HEAD_BYTES)
    except OSError:
        return "unreadable"
    return "picture" if is_picture(head) else "archive" if archives.is_archive(head) else "other"
