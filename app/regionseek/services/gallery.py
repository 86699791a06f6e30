"""One image at a time: looking it up, putting it, changing its metadata."""

from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from regionseek.errors import Invalid, NotFound
from regionseek.filenames import storable
from regionseek.profiles.profile import Profile
from regionseek.services import catalogue, describing, indexing, names
from regionseek.services.holding import Holding
from regionseek.services.indexing import Entry
from regionseek.services.service import Service
from regionseek.storage import collections, images, queue, selecting
from regionseek.storage.collections import Collection
from regionseek.storage.filters import Filter
from regionseek.storage.images import Image, Metadata
from regionseek.storage.pictures import Content, Description


class UnknownImage(NotFound):
    code = "unknown_image"

    @classmethod
    def of(cls, collection: Collection, image_id: str) -> "UnknownImage":
        return cls(f"The collection {collection.name!r} has no image with the id {image_id[:200]!r}.")


def find_image(connection: Connection, collection: Collection, image_id: str) -> Image:
    if names.is_image_id(image_id) and (found := images.by_ids(connection, collection.id, [image_id])):
        return found[image_id]
    raise UnknownImage.of(collection, image_id)


def get(service: Service, collection: str, image_id: str) -> Image:
    with service.database.read() as connection:
        return find_image(connection, catalogue.find(connection, collection), image_id)


def listing(
    service: Service, collection: str, after: str, most: int, only: Filter | None, source: str | None
) -> list[Image]:
    with service.database.read() as connection:
        collection_id = catalogue.find(connection, collection).id
        keys = selecting.by_id(connection, collection_id, only, most, after, source)
        found = images.by_keys(connection, collection_id, keys)
    return [found[key] for key in keys]


def put(
    service: Service, collection: str, image_id: str, data: bytes, name: str | None, metadata: Metadata | None
) -> tuple[Image, bool]:
    """The image, searchable, and whether it is new. A replacement keeps the name and metadata not given."""
    names.image_id(image_id)
    with service.turnstile.turn(), Holding(service) as holding:
        collection_id = _found_or_created(service, collection, data).id
        content = Content(holding.put(data))

        def describe(profile: Profile) -> dict[Content, Description]:
            here = partial(describing.describe, service.decode, service.models)
            known = describing.stored(service, profile, [content]).get(content)
            description = describing.completed(service, here, profile, content, known, lambda: data)
            if description.pages > 1:
                raise Invalid(
                    f"The file has {description.pages} pages, and an id names one. Send it to /ingest."
                )
            holding.flush()
            return {content: description}

        with indexing.writing(service, collection_id, describe) as writer:
            queue.supersede(writer.connection, collection_id, [image_id])
            old = images.by_ids(writer.connection, collection_id, [image_id]).get(image_id)
            entry = (
                Entry(image_id, old.name, content, old.metadata, old.source)
                if old
                else Entry(image_id, image_id, content, {})
            )
            entry = replace(entry, name=storable(name)) if name else entry
            entry = entry if metadata is None else replace(entry, metadata=names.metadata(metadata))
            [image] = writer.add([entry], [old] if old else [])
    return image, old is None


def _found_or_created(service: Service, name: str, data: bytes) -> Collection:
    """A file that is no picture creates no collection, and fetches no model."""
    with service.database.read() as connection:
        if found := collections.find(connection, names.collection_name(name)):
            return found
    service.decode(data, describing.THUMBNAIL_SIDE)
    with service.database.write() as connection:
        return catalogue.find_or_create(service, connection, name)


def patch(service: Service, collection: str, image_id: str, changes: Metadata) -> Image:
    names.metadata(changes)
    with service.database.write() as connection:
        locked = catalogue.lock(connection, collection)
        image = find_image(connection, locked, image_id)
        metadata = names.metadata(_merged(image.metadata, changes))
        images.set_metadata(connection, image, metadata, locked.last_change + 1)
        collections.count(connection, locked, last_change=1)
    return replace(image, metadata=metadata)


def _merged(target: object, changes: Metadata) -> Metadata:
    """JSON Merge Patch, RFC 7396."""
    merged = dict(target) if isinstance(target, dict) else {}
    for name, value in changes.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = _merged(merged.get(name), value) if isinstance(value, dict) else value
    return merged
