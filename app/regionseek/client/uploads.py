"""Pictures to ingest, and their division into requests."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from regionseek.client.pictures import File, Picture, file_of
from regionseek.errors import Invalid
from regionseek.filenames import is_url, path_of, url_name
from regionseek.manifests import Line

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
    paths: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)
    size: int = 0

    def clashes(self, line: Line) -> bool:
        """A manifest holds a name or an id once, so namesakes travel separately."""
        return path_of(line.file) in self.paths or line.id in self.ids

    def add(self, content: File | str, line: Line, weight: int) -> None:
        if isinstance(content, File):
            self.files.append(content)
        else:
            self.urls.append(content)
        if line.id is not None:
            self.ids.add(line.id)
        if line.id is not None or line.metadata:
            self.lines.append(line)
        self.paths.add(path_of(line.file))
        self.size += weight


def batches(pictures: Iterable["Picture | Upload"], count: int, size: int) -> Iterator[Batch]:
    """Each within these limits, unless one file alone is larger."""
    batch = Batch()
    for picture in pictures:
        content, line = _prepared(picture if isinstance(picture, Upload) else Upload(picture))
        weight = (content.size if isinstance(content, File) else 0) + len(repr(line))
        full = len(batch.files) + len(batch.urls) == count or batch.size + weight > size
        if batch.size and (full or batch.clashes(line)):
            yield batch
            batch = Batch()
        batch.add(content, line, weight)
    if batch.size:
        yield batch


def _prepared(upload: Upload) -> tuple[File | str, Line]:
    if isinstance(url := upload.picture, str) and is_url(url):
        return url, Line(url_name(url), upload.id, dict(upload.metadata))
    file = file_of(upload.picture, upload.name)
    file = replace(file, name=file.name or hashlib.sha256(file.read()).hexdigest()[:12])
    return file, Line(file.name, upload.id, dict(upload.metadata))


def manifest_json(lines: Sequence[Line]) -> Any:
    """In the form that can hold these lines: only one has ids, and only the other a field named `id`."""
    if all(line.id is None for line in lines):
        return {line.file: line.metadata for line in lines}
    if any(name.casefold() in ("file", "id") for line in lines for name in line.metadata):
        raise Invalid("Beside an image's own id, metadata cannot have a field named id or file. Rename it.")
    return [{"file": line.file, "id": line.id, **line.metadata} for line in lines]
