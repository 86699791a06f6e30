"""Pictures to ingest, and their division into requests."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from regionseek.client.pictures import File, Picture, file_of
from regionseek.errors import Invalid
from regionseek.manifests import Line, url_name

BATCH_FILES = 1000
BATCH_BYTES = 32 << 20


@dataclass(frozen=True)
class Upload:
    """A picture, an archive or a URL, with what it should be known by."""

    picture: Picture
    name: str | None = None
    id: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass
class Batch:
    files: list[File] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    size: int = 0


def is_url(picture: object) -> bool:
    return isinstance(picture, str) and picture.lower().startswith(("http://", "https://"))


def name_of(url: str) -> str:
    try:
        return url_name(url)
    except ValueError:
        raise Invalid(f"{url[:200]!r} is not a valid URL.") from None


def batches(pictures: Iterable["Picture | Upload"], files: int, size: int) -> Iterator[Batch]:
    """Each within these limits, unless one file alone is larger."""
    batch = Batch()
    for picture in pictures:
        upload = picture if isinstance(picture, Upload) else Upload(picture)
        file = None if is_url(upload.picture) else file_of(upload.picture, upload.name)
        line = Line(file.name if file else name_of(str(upload.picture)), upload.id, dict(upload.metadata))
        weight = (file.size if file else 0) + len(repr(line))
        # A manifest tells files apart by name, and holds an id once, so namesakes travel separately.
        keys = {unicodedata.normalize("NFC", line.file).replace("\\", "/"), f"/{line.id}" * bool(line.id)} - {
            ""
        }
        full = len(batch.files) + len(batch.urls) == files or batch.size + weight > size
        if batch.size and (full or keys & batch.keys):
            yield batch
            batch = Batch()
        if file:
            batch.files.append(file)
        else:
            batch.urls.append(str(upload.picture))
        batch.lines += [line] if line.id is not None or line.metadata else []
        batch.keys |= keys
        batch.size += weight
    if batch.size:
        yield batch


def manifest_json(lines: Sequence[Line]) -> Any:
    """In the form that can hold these lines: only one has ids, and only the other a field named `id`."""
    if all(line.id is None for line in lines):
        return {line.file: line.metadata for line in lines}
    if any(name.casefold() in ("file", "id") for line in lines for name in line.metadata):
        raise Invalid("Beside an image's own id, metadata cannot have a field named id or file. Rename it.")
    return [{"file": line.file, "id": line.id, **line.metadata} for line in lines]
