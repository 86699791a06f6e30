"""A manifest: the id and the metadata of each file of an ingest. It is read alike by clients and service."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from regionseek.documents import parse_json
from regionseek.errors import Invalid
from regionseek.filenames import path_of
from regionseek.folders import is_excluded
from regionseek.tables import read_rows


class BadManifest(Invalid):
    code = "bad_manifest"


@dataclass(frozen=True)
class Line:
    file: str
    id: str | None
    metadata: dict[str, Any]
    columns: Sequence[str] = field(default=(), compare=False, repr=False)
    """Of its table, also those that it leaves empty."""


def read_manifest(data: bytes) -> list[Line]:
    """CSV with the columns `file`, perhaps `id`, and any others; or the same as a JSON list of objects."""
    if not data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{")):
        return _distinct([_line(row.cells, f"Line {row.line}", row.columns) for row in read_rows(data)])
    try:
        return manifest_of(parse_json(data.decode("utf-8-sig"), "The manifest", BadManifest))
    except UnicodeDecodeError:
        raise BadManifest("The manifest is not UTF-8 text. Save it as UTF-8.") from None


def manifest_of(value: object) -> list[Line]:
    """From a list of objects that each have a `file`, or from an object of metadata by file."""
    if isinstance(value, dict) and all(isinstance(each, dict) for each in value.values()):
        return _distinct([Line(file, None, metadata) for file, metadata in value.items()])
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        return _distinct([_line(each, f"Entry {number}") for number, each in enumerate(value, 1)])
    raise BadManifest('A manifest in JSON is a list of objects, such as [{"file": "a.jpg", "sku": "007"}].')


def matched(
    lines: Iterable[Line], names: Collection[str], exclude: Sequence[str] = ()
) -> tuple[dict[str, Line], list[Line]]:
    """Each file's line, and the lines that name no file, not even an excluded one.

    Either side may leave out leading folders, as long as only one file then fits. A file that one line names
    in full is not for any other.
    """
    by_line = {path_of(line.file): line for line in lines}
    by_path = {path_of(name): name for name in names} if by_line else {}
    found = {by_path[path]: line for path, line in by_line.items() if path in by_path}
    unclaimed = {path: name for path, name in by_path.items() if name not in found}
    by_ending: dict[str, list[str]] = {}
    for path, name in unclaimed.items():
        for ending in _endings(path):
            by_ending.setdefault(ending, []).append(name)
    strays = []
    for path, line in by_line.items():
        # A folder is among the names if it was not entered. Its files must not pass for namesakes outside it.
        if path in by_path or any(str(folder) in by_path for folder in PurePosixPath(path).parents):
            continue
        fitting = (
            by_ending.get(path) or [unclaimed[ending] for ending in _endings(path) if ending in unclaimed][:1]
        )
        if len(fitting) > 1:
            raise BadManifest(
                f"{line.file!r} could be {fitting[0]!r} or {fitting[1]!r}. Give its folder too."
            )
        if not fitting:
            strays += [] if is_excluded(path, exclude) else [line]
        elif (other := found.setdefault(fitting[0], line)) is not line:
            raise BadManifest(f"Both {other.file!r} and {line.file!r} could be the file {fitting[0]!r}.")
    if strays and not found:
        raise BadManifest(f"No file is named {strays[0].file[:200]!r}, or as any other row of the manifest.")
    return found, strays


def _line(cells: dict[str, Any], place: str, columns: Sequence[str] = ()) -> Line:
    own = {name.casefold(): cell for name, cell in cells.items() if name.casefold() in ("file", "id")}
    file, image_id = own.get("file"), own.get("id")
    if not (isinstance(file, str) and file):
        raise BadManifest(f"{place} of the manifest names no file.")
    if image_id is not None and type(image_id) not in (str, int):
        raise BadManifest(f"{place} of the manifest has an id that is neither text nor a whole number.")
    metadata = {name: cell for name, cell in cells.items() if name.casefold() not in own}
    return Line(file, None if image_id is None else str(image_id), metadata, columns)


def _distinct(lines: list[Line]) -> list[Line]:
    """A line that is repeated word for word counts once."""
    lines = list({repr(line): line for line in lines}.values())
    for what, values in (
        ("file", [path_of(each.file) for each in lines]),
        ("id", [each.id for each in lines]),
    ):
        for value, count in Counter(filter(None, values)).most_common(1):
            if count > 1:
                raise BadManifest(f"The manifest gives the {what} {value[:200]!r} more than once.")
    return lines


def _endings(path: str) -> list[str]:
    parts = path.split("/")[-32:]
    return ["/".join(parts[start:]) for start in range(1, len(parts))]
