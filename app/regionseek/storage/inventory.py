"""What the rows say there should be, for a backup to copy and for a check to compare."""

from collections.abc import Iterator, Sequence

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Table,
    case,
    delete,
    exists,
    func,
    or_,
    select,
    union,
    union_all,
    update,
)

from regionseek.storage import facts as stated
from regionseek.storage.blobs import IS_USED
from regionseek.storage.collections import Collection
from regionseek.storage.images import Image
from regionseek.storage.pictures import Content
from regionseek.storage.tables import (
    blobs,
    collections,
    facts,
    images,
    items,
    jobs,
    parts,
    regions,
    signatures,
)

_images = select(func.count()).where(images.c.collection_id == collections.c.id).scalar_subquery()
_last_key = select(func.max(images.c.key)).where(images.c.collection_id == collections.c.id).scalar_subquery()
_items = select(func.count()).where(items.c.job_id == jobs.c.id)
_owned = [select(t.c.sha256).where(t.c.sha256.is_not(None), t.c.location.is_(None)) for t in (images, items)]
_ENDS = ("indexed", "failed", "skipped", "cancelled")

COUNTERS: dict[Table, dict[str, ColumnElement]] = {
    collections: {
        "images": _images,
        "last_change": case(
            (_last_key > collections.c.last_change, _last_key), else_=collections.c.last_change
        ),
    },
    jobs: {"total": _items.scalar_subquery()}
    | {state: _items.where(items.c.state == state).scalar_subquery() for state in _ENDS},
}
"""What each counter should be."""


def every_collection(connection: Connection) -> list[Collection]:
    return [Collection(*row) for row in connection.execute(select(collections).order_by(collections.c.name))]


def stored_originals(connection: Connection) -> list[str]:
    """The hashes of which the store has the only copy, in order."""
    return sorted(connection.scalars(union(*_owned)))


def some_originals(connection: Connection, most: int) -> Sequence[str]:
    return connection.scalars(union_all(*_owned).limit(most)).all()


def files_in_place(connection: Connection) -> Sequence[Row]:
    """(location, sha256)"""
    found = select(images.c.location, images.c.sha256).where(images.c.location.is_not(None))
    return connection.execute(found.distinct().order_by(images.c.location)).all()


def users(connection: Connection, sha256: str) -> list[str]:
    """The images and the queued files with these bytes, each as collection/name."""
    named = [
        select(collections.c.name + "/" + t.c.name)
        .join_from(t, collections, t.c.collection_id == collections.c.id)
        .where(t.c.sha256 == sha256)
        for t in (images, items)
    ]
    return sorted(connection.scalars(named[0].union(named[1])))


def known_blobs(connection: Connection) -> set[str]:
    return set(connection.scalars(select(blobs.c.sha256)))


def forgotten_blobs(connection: Connection) -> Sequence[str]:
    """Those that nothing uses, and that the sweeper will never look at."""
    return connection.scalars(select(blobs.c.sha256).where(blobs.c.sweep_at.is_(None), ~IS_USED)).all()


def index_tokens(connection: Connection) -> set[str]:
    return set(connection.scalars(select(parts.c.token)))


def complaints(connection: Connection) -> Iterator[str]:
    """What SQLite finds wrong with its own file. A PostgreSQL server has its own tools for that."""
    if connection.dialect.name == "sqlite":
        yield from (
            line for line in connection.exec_driver_sql("PRAGMA integrity_check").scalars() if line != "ok"
        )
        for table, _, parent, _ in connection.exec_driver_sql("PRAGMA foreign_key_check"):
            yield f"A row of {table} refers to one of {parent} that is not there"


def miscounted(connection: Connection, table: Table) -> Sequence[Row]:
    wrong = or_(*(table.c[name] != right for name, right in COUNTERS[table].items()))
    return connection.execute(select(table).where(wrong)).all()


def recount(connection: Connection, table: Table, row_id: int | str) -> None:
    connection.execute(update(table).where(table.c.id == row_id).values(COUNTERS[table]))


def misstated(connection: Connection, batch: Sequence[Image]) -> set[int]:
    """Of consecutive images, the keys of those whose facts are not what their metadata implies."""
    rows = select(*facts.c["key", "field", "text", "number"]).where(
        facts.c.collection_id == batch[0].collection_id, facts.c.key.between(batch[0].key, batch[-1].key)
    )
    found = {(key, field, text): number for key, field, text, number in connection.execute(rows)}
    implied = stated.implied({image.key: image.metadata for image in batch})
    # PostgreSQL gives 1e20 back as a whole number, so numbers are compared by value.
    sides = [
        {(key, field, text if n is None else n) for (key, field, text), n in each.items()}
        for each in (found, implied)
    ]
    return {key for key, _, _ in sides[0] ^ sides[1]}


def signatures_of(
    connection: Connection, generation_id: int | None, batch: Sequence[Image]
) -> dict[int, bytes]:
    rows = select(signatures.c.key, signatures.c.data).where(
        signatures.c.generation_id == generation_id, signatures.c.key.between(batch[0].key, batch[-1].key)
    )
    return {key: data for key, data in connection.execute(rows)}


def stray_signatures(connection: Connection, collection: Collection) -> Sequence[int]:
    shown = exists().where(images.c.collection_id == collection.id, images.c.key == signatures.c.key)
    its = signatures.c.generation_id == collection.generation_id
    return connection.scalars(select(signatures.c.key).where(its, ~shown)).all()


def forget_regions(connection: Connection, content: Content, extractor: str) -> None:
    its = (regions.c.sha256 == content.sha256) & (regions.c.page == content.page)
    connection.execute(delete(regions).where(its, regions.c.extractor == extractor))
