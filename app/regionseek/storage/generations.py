"""Everything fitted to a collection: a generation's encoders, and the signatures that they gave."""

from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import (
    ColumnElement,
    Connection,
    Exists,
    Row,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from regionseek.errors import NotFound
from regionseek.storage import parts
from regionseek.storage.database import now
from regionseek.storage.tables import encoders, generations, signatures

BATCH = 4096

_g = generations.c


def is_building(collection_id: int | ColumnElement[int]) -> Exists:
    return exists().where(_g.collection_id == collection_id, _g.leased_until > now())


def begin(connection: Connection, collection_id: int, profile: str, seconds: float) -> int:
    """A new generation, leased to its builder, who holds the collection's lock."""
    row = {"collection_id": collection_id, "profile": profile, "leased_until": now() + seconds}
    return connection.execute(insert(generations).values(row).returning(_g.id)).scalar_one()


def renew(connection: Connection, generation_id: int, seconds: float) -> None:
    building = (_g.id == generation_id) & _g.leased_until.is_not(None)
    connection.execute(update(generations).where(building).values(leased_until=now() + seconds))


def is_wanted(connection: Connection, generation_id: int) -> bool:
    """If so, it stays wanted until the transaction ends."""
    owner = select(_g.collection_id).where(_g.id == generation_id).with_for_update(key_share=True)
    return connection.scalar(owner) is not None


def finish(connection: Connection, collection_id: int, generation_id: int) -> None:
    """Ends its lease, and leaves it the collection's only generation."""
    give_up(connection, collection_id)
    kept = {"collection_id": collection_id, "leased_until": None}
    connection.execute(update(generations).where(_g.id == generation_id).values(kept))


def give_up(connection: Connection, collection_id: int) -> None:
    connection.execute(
        update(generations).where(_g.collection_id == collection_id).values(collection_id=None)
    )


def get(connection: Connection, generation_id: int) -> Row:
    if row := connection.execute(select(generations).where(_g.id == generation_id)).first():
        return row
    raise NotFound("This generation has been given up.")


def ids(connection: Connection) -> set[int]:
    return set(connection.scalars(select(_g.id)))


def is_free_to_save(connection: Connection, generation_id: int) -> bool:
    return is_wanted(connection, generation_id) and not connection.scalar(
        select(parts.is_building(generation_id))
    )


def mark_saved(connection: Connection, generation_id: int, change: int) -> None:
    connection.execute(update(generations).where(_g.id == generation_id).values(saved_change=change))


def add_encoders(connection: Connection, generation_id: int, fitted: Mapping[str, bytes]) -> None:
    rows = [{"system": system, "data": data} for system, data in fitted.items()]
    connection.execute(insert(encoders).values(generation_id=generation_id), rows)


def fitted(connection: Connection, generation_id: int) -> dict[str, bytes]:
    rows = select(encoders.c.system, encoders.c.data).where(encoders.c.generation_id == generation_id)
    return {system: data for system, data in connection.execute(rows)}


def add_signatures(connection: Connection, generation_id: int, packed: Mapping[int, bytes]) -> None:
    if rows := [{"generation_id": generation_id, "key": key, "data": data} for key, data in packed.items()]:
        connection.execute(insert(signatures), rows)


_SIGNATURE = select(signatures.c.data).where(
    signatures.c.generation_id == bindparam("generation_id"), signatures.c.key == bindparam("key")
)


def signatures_of(connection: Connection, generation_id: int, key: int) -> bytes | None:
    return connection.scalar(_SIGNATURE, {"generation_id": generation_id, "key": key})


def signatures_by_key(connection: Connection, generation_id: int, keys: Sequence[int]) -> dict[int, bytes]:
    """For a few thousand keys at most."""
    rows = select(signatures.c.key, signatures.c.data).where(signatures.c.generation_id == generation_id)
    return {key: data for key, data in connection.execute(rows.where(signatures.c.key.in_(keys)))}


def signatures_between(
    connection: Connection, generation_id: int, after: int, until: int
) -> Iterator[Sequence[Row]]:
    """Batches of (key, data), in order of key."""
    rows = select(signatures.c.key, signatures.c.data).order_by(signatures.c.key).limit(BATCH)
    while after < until and (
        batch := connection.execute(rows.where(*_span(generation_id, after, until))).all()
    ):
        yield batch
        after = batch[-1].key


def count_between(connection: Connection, generation_id: int, after: int, until: int) -> int:
    return connection.execute(select(func.count()).where(*_span(generation_id, after, until))).scalar_one()


def keys_after(connection: Connection, generation_id: int, after: int, most: int) -> Sequence[int]:
    keys = select(signatures.c.key).where(
        signatures.c.generation_id == generation_id, signatures.c.key > after
    )
    return connection.scalars(keys.order_by(signatures.c.key).limit(most)).all()


def _span(generation_id: int, after: int, until: int) -> tuple[ColumnElement[bool], ...]:
    return signatures.c.generation_id == generation_id, signatures.c.key > after, signatures.c.key <= until


def next_unwanted(connection: Connection) -> int | None:
    """One that was replaced, or whose collection was deleted, or whose builder died."""
    unwanted = _g.collection_id.is_(None) | (_g.leased_until < now())
    return connection.scalar(select(_g.id).where(unwanted).limit(1))


def wear_down(connection: Connection, generation_id: int, most: int) -> bool:
    """Deletes an unwanted generation's signatures, a few at a time. True once none is left."""
    connection.execute(
        update(generations).where(_g.id == generation_id, _g.leased_until < now()).values(collection_id=None)
    )
    if is_wanted(connection, generation_id):
        return False
    its = signatures.c.generation_id == generation_id
    some = select(signatures.c.key).where(its).limit(most)
    return connection.execute(delete(signatures).where(its, signatures.c.key.in_(some))).rowcount < most


def remove(connection: Connection, generation_id: int) -> None:
    connection.execute(delete(generations).where(_g.id == generation_id))
