"""A folder beside what the service holds of it: what is new, and what has changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

from regionseek.cli.ingesting.digests import Digests
from regionseek.cli.ingesting.survey import Entry
from regionseek.client import Image
from regionseek.manifests import Line


@dataclass
class Plan:
    """What a sync has to do, found a file at a time."""

    digests: Digests
    common: Mapping[str, Any]
    """Metadata for every file."""
    send: list[Entry] = field(default_factory=list)
    patches: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By image id."""
    unchanged: int = 0
    relabelled: int = 0

    def add(self, entry: Entry, pages: Sequence[Image]) -> None:
        # A changed file is patched too, since to replace an image never removes a field.
        changes = {page.id: merge_patch(page.metadata, self._wanted(entry, page)) for page in pages}
        self.patches |= {image_id: patch for image_id, patch in changes.items() if patch}
        if not pages:
            self.send.append(entry)
        elif entry.id not in (None, pages[0].id) or not self._is_held(entry, pages):
            self.send.append(replace(entry, name=pages[0].name))
        elif any(changes.values()):
            self.relabelled += 1
        else:
            self.unchanged += 1

    def _is_held(self, entry: Entry, pages: Sequence[Image]) -> bool:
        try:
            return {page.sha256 for page in pages} == {self.digests.of(Path(entry.location))}
        except OSError:
            return False

    def _wanted(self, entry: Entry, image: Image) -> dict[str, Any]:
        """An empty cell removes its field. What came from elsewhere, such as a PATCH, stays."""
        kept = {name: value for name, value in image.metadata.items() if name not in entry.columns}
        return {**kept, **self.common, **entry.metadata}


def paired(pictures: Sequence[Entry], held: Sequence[Image]) -> list[tuple[Entry, list[Image]]]:
    """Each file with its images, in order of page."""
    by_name: dict[str, list[Image]] = {}
    for image in sorted(held, key=lambda image: image.page):
        by_name.setdefault(image.name, []).append(image)
    exact = [by_name.pop(entry.name, None) for entry in pictures]
    respelt = {loosely(name): pages for name, pages in by_name.items()}
    return [
        (entry, pages or respelt.pop(loosely(entry.name), []))
        for entry, pages in zip(pictures, exact, strict=True)
    ]


def emptied(line: Line, image: Image, common: Mapping[str, Any]) -> dict[str, None]:
    """The patch that removes the fields whose cells are empty."""
    return dict.fromkeys((image.metadata.keys() & line.columns) - {*line.metadata, *common})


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


def loosely(name: str) -> str:
    """One file has other names on macOS, which spells accents apart, and in place, with fewer escapes."""
    return normalize("NFC", name).replace("%25", "%").replace("%5C", "\\")
