"""A manifest: the id and the metadata of each file of an ingest. It is read alike by clients and service."""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from regionseek.errors import Invalid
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
        return manifest_of(json.loads(data))
    except (ValueError, RecursionError) as error:
        raise BadManifest(f"The manifest is not valid JSON: {error}.") from None


def manifest_of(value: object) -> list[Line]:
    """From a list of objects that each have a `file`, or from an object of metadata by file."""
    if isinstance(value, dict) and all(isinstance(each, dict) for each in value.values()):
        return _distinct([Line(file, None, metadata) for file, metadata in value.items()])
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        return _distinct([_line(each, f"Entry {number}") for number, each in enumerate(value, 1)])
    raise BadManifest('A manifest in JSON is a list of objects, such as [{"file": "a.jpg", "sku": "007"}].')


def matched(lines: Iterable[Line], names: Collection[str]) -> tuple[dict[str, Line], list[Line]]:
    """Each file's line, and the lines that name no file.

    Either side may leave out leading folders, as long as only one file then fits. A file that one line names
    in full is not for any other.
    """
    by_path = {path_of(name): name for name in names}
    by_line = {path_of(line.file): line for line in lines}
    found = {by_path[path]: line for path, line in by_line.items() if path in by_path}
    unclaimed = {path: name for path, name in by_path.items() if name not in found}
    by_ending: dict[str, list[str]] = {}
    for path, name in unclaimed.items():
        for ending in _endings(path):
            by_ending.setdefault(ending, []).append(name)
    strays = []
    for path, line in by_line.items():
        if path in by_path:
            continue
        fitting = (
            by_ending.get(path) or [unclaimed[ending] for ending in _endings(path) if ending in unclaimed][:1]
        )
        if len(fitting) > 1:
            raise BadManifest(
                f"{line.file!r} could be {fitting[0]!r} or {fitting[1]!r}. Give its folder too."
            )
        if not fitting:
            strays.append(line)
        elif (other := found.setdefault(fitting[0], line)) is not line:
            raise BadManifest(f"Both {other.file!r} and {line.file!r} could be the file {fitting[0]!r}.")
    return found, strays


def url_name(url: str) -> str:
    """An image's name is shown to everyone who searches, so a URL's password and signature stay out of it."""
    parts = urlsplit(url)
    query = f"?{hashlib.sha256(parts.query.encode(errors='replace')).hexdigest()[:8]}" if parts.query else ""
    return f"{parts.netloc.rpartition('@')[2]}{parts.path}{query}"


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


def path_of(name: str) -> str:
    """macOS spells accents with separate marks, and Windows its folders with backslashes."""
    try:
        name = url_name(name) if name.lower().startswith(("http://", "https://")) else name
    except ValueError:
        raise BadManifest(f"{name[:200]!r} is not a valid URL.") from None
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")


def _endings(path: str) -> list[str]:
    parts = path.split("/")[-32:]
    return ["/".join(parts[start:]) for start in range(1, len(parts))]
