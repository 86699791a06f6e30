"""Deleting images, by id or by filter. A file that is indexed in place stays where it is."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from regionseek.services import catalogue, indexing, names
from regionseek.services.gallery import UnknownImage
from regionseek.services.service import Service
from regionseek.storage import facts, images, queue, selecting
from regionseek.storage.collections import Collection
from regionseek.storage.filters import BadFilter, Filter
from regionseek.storage.images import Image

CHUNK = 5000


def delete(service: Service, collection: str, image_id: str) -> None:
    """An image that is still in the queue counts as there."""
    with service.database.write() as connection:
        locked = catalogue.lock(connection, collection)
        ids = [image_id] if names.is_image_id(image_id) else []
        gone = list(images.by_ids(connection, locked.id, ids).values())
        if not (queue.supersede(connection, locked.id, ids) or gone):
            raise UnknownImage.of(locked, image_id)
        _remove(connection, locked, gone)


def delete_many(service: Service, collection: str, which: Filter | Sequence[str], dry_run: bool) -> list[str]:
    """The ids of the images that went, all in one step, or that would."""
    with (service.database.read if dry_run else service.database.write)() as connection:
        found = (catalogue.find if dry_run else catalogue.lock)(connection, collection)
        if isinstance(which, Filter):
            gone = _matching(connection, found, which)
            ids = [image.id for image in gone]
        else:
            ids = list(filter(names.is_image_id, which))
            gone = list(images.by_ids(connection, found.id, ids).values())
        if not dry_run:
            queue.supersede(connection, found.id, ids)
            for start in range(0, len(gone), CHUNK):
                _remove(connection, indexing.locked(connection, found.id), gone[start : start + CHUNK])
    return sorted(image.id for image in gone)


def _matching(connection: Connection, collection: Collection, only: Filter) -> list[Image]:
    keys = selecting.passing(connection, collection.id, only)
    # Under `not`, or compared with null, a misspelt field would match everything.
    for field in sorted(only.fields()) if keys else []:
        if not facts.is_used(connection, collection.id, field):
            raise BadFilter(f"No image has the field {field[:80]!r}, so nothing was deleted. Is it misspelt?")
    return list(images.by_keys(connection, collection.id, keys).values())


def _remove(connection: Connection, collection: Collection, gone: Sequence[Image]) -> None:
    by_source = defaultdict(set)
    for image in gone:
        if image.page == 0:
            by_source[image.source].add(image.name)
    for source, file_names in by_source.items():
        queue.supersede_unread(connection, collection.id, source, file_names)
    queue.forget_bytes(connection, collection.id, {image.sha256 for image in gone})
    indexing.remove(connection, collection, gone)
