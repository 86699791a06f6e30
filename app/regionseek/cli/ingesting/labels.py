"""A manifest's rows, matched with every file of an ingest before any is sent."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from regionseek.cli.ingesting.survey import Entry, Origin
from regionseek.filenames import sendable, storable
from regionseek.folders import is_clutter
from regionseek.manifests import BadManifest, Line, matched
from regionseek.services import archives


@dataclass(frozen=True)
class Labels:
    origins: Sequence[Origin]
    """Their entries have their rows' ids and metadata."""
    packed: Mapping[Path, list[Line]]
    """The rows of each archive's files."""
    strays: Sequence[Line]
    """The rows that name no file."""


def labelled(origins: Sequence[Origin], lines: Sequence[Line], exclude: Sequence[str]) -> Labels:
    if not lines:
        return Labels(origins, {}, [])
    packed = {
        Path(entry.location): _members(Path(entry.location))
        for origin in origins
        for entry in origin.of_kind("archive")
    }
    loose = [
        entry for origin in origins for entry in origin.of_kind("picture", "url", "unreadable", "excluded")
    ]
    paths = Counter(
        [*(entry.name for entry in loose), *(name for names in packed.values() for name in names)]
    )
    found, strays = matched([replace(line, file=sendable(line.file)) for line in lines], paths, exclude)
    if twice := next((path for path in found if paths[path] > 1), None):
        raise BadManifest(f"Two of the files are named {twice!r}. Ingest them apart, each with its manifest.")
    return Labels(
        [replace(origin, entries=[_with(each, found) for each in origin.entries]) for origin in origins],
        {path: [replace(found[n], file=n) for n in names if n in found] for path, names in packed.items()},
        strays,
    )


def _with(entry: Entry, found: Mapping[str, Line]) -> Entry:
    line = found.get(entry.name)
    return replace(entry, id=line.id, metadata=line.metadata, columns=line.columns) if line else entry


def _members(archive: Path) -> list[str]:
    with archive.open("rb") as file:
        try:
            return [storable(each.name) for each in archives.members(file) if not is_clutter(each.name)]
        except archives.DAMAGE as error:
            raise archives.BadArchive(f"{archive} is damaged or cut short: {error}.") from None
