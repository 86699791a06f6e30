"""A folder beside what the service holds of it: what is new, what has changed, and what is gone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any
from unicodedata import normalize

from regionseek.cli.ingesting.digests import Digests
from regionseek.cli.ingesting.survey import Entry, Origin
from regionseek.client import Image
from regionseek.client.pictures import LONGEST_NAME
from regionseek.folders import is_excluded


@dataclass(frozen=True)
class Labelling:
    common: Mapping[str, Any]
    """Metadata for every file."""
    columns: frozenset[str]
    """The manifest's. A file whose row leaves one empty loses that field."""

    def wanted(self, entry: Entry, held: Mapping[str, Any]) -> dict[str, Any]:
        """What came from elsewhere, such as a PATCH, stays."""
        ruled = self.columns if entry.listed else ()
        return {**{name: held[name] for name in held if name not in ruled}, **self.common, **entry.metadata}


@dataclass
class Plan:
    send: list[Entry] = field(default_factory=list)
    patches: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By image id."""
    unchanged: int = 0


def plan(
    pictures: Iterable[Entry], held: Sequence[Image], digests: Digests, labelling: Labelling, names: set[str]
) -> Plan:
    """`names` are those of all the pictures."""
    # macOS spells an accent with a separate mark, so one file may have two names as a share changes hands.
    respelt = {normalize("NFC", image.name): image.name for image in held if image.name not in names}
    by_name = defaultdict(list)
    for image in sorted(held, key=lambda image: image.page):
        by_name[image.name].append(image)
    found = Plan()
    for entry in pictures:
        name = entry.name if entry.name in by_name else respelt.pop(normalize("NFC", entry.name), entry.name)
        _place(found, replace(entry, name=name), by_name[name], digests, labelling)
    return found


def _place(found: Plan, entry: Entry, pages: Sequence[Image], digests: Digests, labelling: Labelling) -> None:
    if not pages:
        found.send.append(entry)
    elif entry.id not in (None, pages[0].id) or not _is_held(entry, pages, digests):
        found.send.append(replace(entry, metadata=labelling.wanted(entry, pages[0].metadata)))
    else:
        changes = {
            page.id: merge_patch(page.metadata, labelling.wanted(entry, page.metadata)) for page in pages
        }
        found.patches |= {image_id: patch for image_id, patch in changes.items() if patch}
        found.unchanged += not any(changes.values())


def _is_held(entry: Entry, pages: Sequence[Image], digests: Digests) -> bool:
    try:
        return {page.sha256 for page in pages} == {digests.of(Path(entry.location))}
    except OSError:
        return False


def merge_patch(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """The RFC 7396 patch that turns one into the other. Null counts as absent."""
    patch: dict[str, Any] = {}
    for name in {**old, **new}:
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            patch |= {name: inner} if (inner := merge_patch(before, after)) else {}
        elif before != after:
            patch[name] = after
    return patch


def gone(origin: Origin, held: Sequence[Image], exclude: Sequence[str]) -> list[Image]:
    """The images of files that the walk would have met, and did not. In order of name."""
    exact = {entry.name for entry in origin.entries} & {image.name for image in held}
    respelt = _spellings((entry for entry in origin.entries if entry.name not in exact), origin)
    shut = _spellings(origin.of_kind("clutter", "excluded", "unreadable"), origin)
    missing = [
        image for image in held if not (image.name in exact or normalize("NFC", image.name) in respelt)
    ]
    return sorted(
        (image for image in missing if not _is_spared(image.name, shut, exclude)),
        key=lambda image: (image.name, image.page),
    )


def _spellings(entries: Iterable[Entry], origin: Origin) -> set[str]:
    """In NFC: each name as it is sent, and as the service writes it when it indexes in place."""
    names = set()
    for entry in entries:
        below = Path(entry.location).relative_to(origin.root or "").as_posix()
        names |= {entry.name, re.sub("[\ud800-\udfff]", "\ufffd", below)[-LONGEST_NAME:]}
    return {normalize("NFC", name) for name in names}


def _is_spared(name: str, shut: set[str], exclude: Sequence[str]) -> bool:
    above = PurePosixPath(normalize("NFC", name)).parents
    return any(str(folder) in shut for folder in above) or is_excluded(name, exclude)
