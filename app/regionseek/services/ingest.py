"""Accepting an ingest: originals to the store, and an item for each file to the queue."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from regionseek.errors import Invalid
from regionseek.filenames import UNSTORABLE, storable
from regionseek.manifests import Line
from regionseek.services import catalogue, indexing, names, originals, progress
from regionseek.services.archives import File
from regionseek.services.holding import Holding
from regionseek.services.intake import Intake
from regionseek.services.labelling import Labels, may_be_by_file
from regionseek.services.quota import Quota, foresee
from regionseek.services.service import Service
from regionseek.storage import collections, images, jobs, queue
from regionseek.storage.items import Item
from regionseek.storage.jobs import Job


@dataclass(frozen=True)
class Ingest:
    collection: str
    files: Sequence[File] = ()
    urls: Sequence[str] = ()
    folder: str | None = None
    exclude: Sequence[str] = ()
    metadata: Any = None
    """For every file, or by file, as the caller sent it."""
    manifest: Sequence[Line] = ()
    source: str | None = None
    replace: bool = False


def ingest(service: Service, request: Ingest) -> Job:
    """Once it returns, the job survives a crash. If it raises, nothing was queued."""
    names.collection_name(request.collection)
    if request.folder is not None:
        root = _root(service, request.folder)
        request = replace(request, folder=str(root), source=request.source or storable(str(root)))
    if not (request.metadata is None or may_be_by_file(request.metadata)):
        names.metadata(request.metadata)
    foresee(service.settings, request.files, request.urls)
    with Holding(service) as holding:
        found = [
            replace(item, source=request.source, replace=request.replace)
            for item in _items(service, request, holding)
        ]
        labels = Labels.of(request.metadata, request.manifest, [item.name for item in found])
        items = labels.on(found, request.exclude)
        holding.flush()
        with service.database.write() as connection:
            collection_id = catalogue.find_or_create(service, connection, request.collection).id
            indexing.locked(connection, collection_id)
            if request.replace:
                _supersede(connection, collection_id, request.source, items)
            job_id = jobs.create(connection, collection_id, "ingest")
            jobs.extend(connection, collection_id, job_id, items)
    return progress.job(service, job_id)


def _root(service: Service, folder: str) -> Path:
    if UNSTORABLE.search(folder) or not Path(folder).is_absolute():
        raise Invalid("folder is an absolute path on the service's machine.")
    root = originals.listed(service.settings, Path(folder))
    if not (os.path.isdir(root) and os.access(root, os.R_OK | os.X_OK)):  # noqa: PTH112
        raise Invalid(f"The service cannot read the folder {folder[:200]!r}. Is it mounted?")
    return root


def _items(service: Service, request: Ingest, holding: Holding) -> Iterator[Item]:
    intake = Intake(service.settings, holding, request.exclude, Quota(service.settings))
    for file in request.files:
        yield from intake.uploaded(file)
    yield from map(intake.linked, request.urls)
    if request.folder and request.source:
        relabelling = request.replace and (request.manifest or request.metadata is not None)
        with service.database.read() as connection:
            known = None if relabelling else collections.find(connection, request.collection)
            indexed = images.stamps(connection, known.id, request.source) if known else {}
        yield from intake.in_place(Path(request.folder), indexed)


def _supersede(connection: Connection, collection_id: int, source: str | None, items: Sequence[Item]) -> None:
    """Workers may commit in any order, so only the newest version of an image stays in the queue."""
    pending = [item for item in items if item.state == "pending"]
    queue.supersede(connection, collection_id, {str(item.image_id) for item in pending if item.id_given})
    if source:
        queue.supersede_files(connection, collection_id, source, {item.name for item in pending})
