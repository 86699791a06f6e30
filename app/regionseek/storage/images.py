"""The images of a collection. Writers must hold the collection's lock."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, insert, select, update

from regionseek.storage import facts
from regionseek.storage.database import upsert
from regionseek.storage.pictures import Content
from regionseek.storage.tables import generations, images, patches, removals, signatures

Metadata = dict[str, Any]

PAGE_ID_STEM = 190
"""A later page's id is this much of the first page's, a tilde, and its number."""


@dataclass(frozen=True)
class Image:
    collection_id: int
    key: int
    id: str
    name: str
    sha256: str
    page: int
    width: int
    height: int
    media_type: str
    metadata: Metadata
    source: str | None
    location: str | None
    stamp: str | None

    @property
    def content(self) -> Content:
        return Content(self.sha256, self.page)


# Searches run these, so they are built once.
_ALL = select(images).where(images.c.collection_id == bindparam("collection_id"))
_BY_KEYS = _ALL.where(images.c.key.in_(bindparam("keys", expanding=True)))
_BY_IDS = _ALL.where(images.c.id.in_(bindparam("ids", expanding=True)))
_BY_CONTENT = _ALL.where(images.c.sha256 == bindparam("sha256"), images.c.page == bindparam("page"))


def _fetch(connection: Connection, statement: Select, collection_id: int, **values: object) -> list[Image]:
    return [Image(*row) for row in connection.execute(statement, {"collection_id": collection_id, **values})]


def by_keys(connection: Connection, collection_id: int, keys: Sequence[int]) -> dict[int, Image]:
    chunks = (keys[start : start + 10_000] for start in range(0, len(keys), 10_000))
    return {i.key: i for chunk in chunks for i in _fetch(connection, _BY_KEYS, collection_id, keys=chunk)}


def by_ids(connection: Connection, collection_id: int, ids: Collection[str]) -> dict[str, Image]:
    return {image.id: image for image in _fetch(connection, _BY_IDS, collection_id, ids=list(ids))}


def showing(connection: Connection, collection_id: int, content: Content) -> list[Image]:
    return _fetch(connection, _BY_CONTENT, collection_id, sha256=content.sha256, page=content.page)


def namesakes(connection: Connection, collection_id: int, source: str, name: str) -> list[Image]:
    statement = _ALL.where(images.c.source == source, images.c.name == name).order_by(images.c.key)
    return _fetch(connection, statement, collection_id)


def pages_with(connection: Connection, image: Image) -> list[Image]:
    """The images that came from the same file, itself included."""
    same = [images.c[name] == getattr(image, name) for name in ("sha256", "name", "source")]
    family = images.c.id.startswith(image.id[:PAGE_ID_STEM] + "~", autoescape=True) | (
        images.c.id == image.id
    )
    return _fetch(connection, _ALL.where(*same, family), image.collection_id)


def stamps(connection: Connection, collection_id: int, source: str) -> dict[tuple[str, str], tuple[str, str]]:
    """(name, id) by (location, stamp), for a source's files that are indexed in place."""
    rows = select(*images.c["location", "stamp", "name", "id"]).where(images.c.collection_id == collection_id)
    rows = rows.where(images.c.source == source, images.c.page == 0, images.c.location.is_not(None))
    return {
        (location, stamp): (name, image_id) for location, stamp, name, image_id in connection.execute(rows)
    }


def after_key(connection: Connection, collection_id: int, after: int, most: int) -> list[Image]:
    statement = _ALL.where(images.c.key > after).order_by(images.c.key).limit(most)
    return _fetch(connection, statement, collection_id)


def sample(connection: Connection, collection_id: int, most: int) -> list[Image]:
    """Hashes make it as good as random, yet the same whatever the order of the uploads."""
    statement = _ALL.order_by(images.c.sha256, images.c.page).limit(most)
    return _fetch(connection, statement, collection_id)


def add(connection: Connection, added: Sequence[Image]) -> None:
    connection.execute(insert(images), [vars(image) for image in added])
    facts.add(connection, added[0].collection_id, {image.key: image.metadata for image in added})


def remove(connection: Connection, collection_id: int, keys: Sequence[int], first_change: int) -> None:
    """Takes one change number for each key."""
    connection.execute(delete(images).where(images.c.collection_id == collection_id, images.c.key.in_(keys)))
    owned = select(generations.c.id).where(generations.c.collection_id == collection_id)
    connection.execute(
        delete(signatures).where(signatures.c.generation_id.in_(owned), signatures.c.key.in_(keys))
    )
    log = [{"change": change, "key": key} for change, key in enumerate(keys, first_change)]
    connection.execute(insert(removals).values(collection_id=collection_id), log)


def removed_since(connection: Connection, collection_id: int, change: int) -> list[int]:
    newer = (removals.c.collection_id == collection_id) & (removals.c.change > change)
    return list(connection.scalars(select(removals.c.key).where(newer)))


def forget_removals(connection: Connection, collection_id: int, until: int) -> None:
    connection.execute(
        delete(removals).where(removals.c.collection_id == collection_id, removals.c.change <= until)
    )


def set_metadata(connection: Connection, image: Image, metadata: Metadata, change: int) -> None:
    row = (images.c.collection_id == image.collection_id) & (images.c.key == image.key)
    connection.execute(update(images).where(row).values(metadata=metadata))
    facts.forget(connection, image.collection_id, image.key)
    facts.add(connection, image.collection_id, {image.key: metadata})
    logged = upsert(connection, patches).values(
        collection_id=image.collection_id, key=image.key, change=change
    )
    connection.execute(
        logged.on_conflict_do_update(index_elements=["collection_id", "key"], set_={"change": change})
    )
