"""Accepting an ingest: originals to the store, and an item for each file to the queue."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from regionseek.errors import Invalid
from regionseek.manifests import BadManifest, Line, matched
from regionseek.services import catalogue, indexing, names, originals, progress
from regionseek.services.archives import File
from regionseek.services.holding import Holding
from regionseek.services.intake import Intake
from regionseek.services.service import Service
from regionseek.storage import collections, images, jobs, queue
from regionseek.storage.images import Metadata
from regionseek.storage.items import Item
from regionseek.storage.jobs import Job


class MissingFile(Invalid):
    code = "missing_file"


@dataclass(frozen=True)
class Ingest:
    collection: str
    files: Sequence[File] = ()
    urls: Sequence[str] = ()
    folder: str | None = None
    exclude: Sequence[str] = ()
    metadata: Metadata | None = None
    """For every file. The manifest's takes precedence, key by key."""
    manifest: Sequence[Line] = ()
    source: str | None = None
    replace: bool = False


def ingest(service: Service, request: Ingest) -> Job:
    """Once it returns, the job survives a crash. If it raises, nothing was queued."""
    names.collection_name(request.collection)
    if request.folder is not None:
        root = _root(service, request.folder)
        request = replace(request, folder=str(root), source=request.source or names.file_name(str(root)))
    with Holding(service) as holding:
        items = _labelled(request, list(_items(service, request, holding)))
        holding.flush()
        with service.database.write() as connection:
            collection_id = catalogue.find_or_create(service, connection, request.collection).id
            indexing.locked(connection, collection_id)
            # Workers may commit in any order, so only the newest version of an image stays in the queue.
            if request.replace:
                pending = [item for item in items if item.state == "pending"]
                queue.supersede(connection, collection_id, {str(i.image_id) for i in pending if i.id_given})
                if request.source:
                    queue.supersede_files(
                        connection, collection_id, request.source, {i.name for i in pending}
                    )
            job_id = jobs.create(connection, collection_id, "ingest")
            jobs.extend(connection, collection_id, job_id, items)
    return progress.job(service, job_id)


def _root(service: Service, folder: str) -> Path:
    if names.UNSTORABLE.search(folder) or not Path(folder).is_absolute():
        raise Invalid("folder is an absolute path on the service's machine.")
    root = originals.listed(service.settings, Path(folder))
    if not (os.path.isdir(root) and os.access(root, os.R_OK | os.X_OK)):  # noqa: PTH112
        raise Invalid(f"The service cannot read the folder {folder[:200]!r}. Is it mounted?")
    return root


def _items(service: Service, request: Ingest, holding: Holding) -> Iterator[Item]:
    intake = Intake(service.settings, holding, request.exclude)
    for file in request.files:
        yield from intake.uploaded(file)
    yield from map(intake.linked, request.urls)
    if request.folder and request.source:
        relabelling = request.replace and (request.manifest or request.metadata is not None)
        with service.database.read() as connection:
            known = None if relabelling else collections.find(connection, request.collection)
            indexed = images.stamps(connection, known.id, request.source) if known else {}
        yield from intake.in_place(Path(request.folder), indexed)


def _labelled(request: Ingest, items: Sequence[Item]) -> list[Item]:
    """With their ids and metadata, and a failed item for each line of the manifest that names no file."""
    lines, strays = matched(request.manifest, {item.name for item in items if item.code != "not_a_picture"})
    if strays and not lines:
        raise BadManifest(
            f"No file is named {strays[0].file[:200]!r}, or as any other entry of the manifest."
        )
    missing = MissingFile("The manifest names this file, and the request does not have it.")
    return [
        *(_with(request, item, lines.get(item.name)) for item in items),
        *(Item(names.file_name(line.file)).failed(missing) for line in strays),
    ]


def _with(request: Ingest, item: Item, line: Line | None) -> Item:
    item = replace(item, metadata=request.metadata, source=request.source, replace=request.replace)
    if line and line.metadata:
        item = replace(item, metadata=names.metadata({**(request.metadata or {}), **line.metadata}))
    if line and line.id is not None and item.state == "pending":
        item = replace(item, image_id=names.image_id(line.id), id_given=True)
    return item
