"""The files of a generation's saved index. Each holds the signatures of a span of keys, and never changes."""

import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Exists, Row, delete, exists, insert, or_, select, update

from regionseek.storage.database import now
from regionseek.storage.tables import generations, parts

GRACE_SECONDS = 120
"""A replaced part's file stays this long, for the readers that have just seen its row."""
IN_MILVUS = "m"
"""Begins the token of a part whose words and vectors are not in its file. No hex digit does."""

_p = parts.c
_is_ready = _p.leased_until.is_(None)


@dataclass(frozen=True)
class Part:
    token: str
    generation_id: int
    after: int
    until: int
    """It holds the keys above `after`, up to this one."""
    change: int = 0
    """It leaves out the images removed up to this change."""
    images: int = 0

    @property
    def in_milvus(self) -> bool:
        return self.token.startswith(IN_MILVUS)


def new_token(*, in_milvus: bool) -> str:
    return IN_MILVUS * in_milvus + secrets.token_hex(16)


def of(connection: Connection, generation_id: int) -> list[Part]:
    rows = select(*_p["token", "generation_id", "after", "until", "change", "images"]).order_by(_p.after)
    return [
        Part(*row) for row in connection.execute(rows.where(_p.generation_id == generation_id, _is_ready))
    ]


def of_collections(connection: Connection, collection_ids: Collection[int]) -> Sequence[Row]:
    """(collection_id, generation_id, token), also of the generations that are being built."""
    rows = select(generations.c.collection_id, _p.generation_id, _p.token).join_from(parts, generations)
    return connection.execute(rows.where(generations.c.collection_id.in_(collection_ids), _is_ready)).all()


def owners(connection: Connection, *, only_in_milvus: bool) -> Sequence[Row]:
    """(collection_id, generation_id) of the generations that have parts."""
    rows = select(generations.c.collection_id, _p.generation_id).join_from(parts, generations).distinct()
    rows = rows.where(generations.c.collection_id.is_not(None), _is_ready)
    return connection.execute(rows.where(_p.token.startswith(IN_MILVUS)) if only_in_milvus else rows).all()


def is_in_use(connection: Connection, token: str) -> bool:
    owner = select(generations.c.collection_id).join_from(parts, generations).where(_p.token == token)
    return connection.scalar(owner) is not None


def is_building(generation_id: int | ColumnElement[int]) -> Exists:
    return exists().where(_p.generation_id == generation_id, _p.leased_until > now())


def begin(connection: Connection, part: Part, seconds: float) -> None:
    """Leases it to its builder, who holds the collection's lock. An earlier builder can no longer finish."""
    connection.execute(
        update(parts).where(_p.generation_id == part.generation_id, ~_is_ready).values(generation_id=None)
    )
    connection.execute(insert(parts).values(**vars(part), leased_until=now() + seconds))


def renew(connection: Connection, token: str, seconds: float) -> None:
    connection.execute(
        update(parts).where(_p.token == token, ~_is_ready).values(leased_until=now() + seconds)
    )


def finish(connection: Connection, part: Part) -> bool:
    """Puts it in the place of the parts within its span. False if it has been given up."""
    own = (_p.token == part.token) & (_p.generation_id == part.generation_id)
    ready = {**vars(part), "generation_id": part.generation_id if part.images else None, "leased_until": None}
    if not connection.execute(update(parts).where(own).values(ready)).rowcount:
        return False
    within = _p.generation_id == part.generation_id, _p.after >= part.after, _p.until <= part.until
    retired = {"generation_id": None, "leased_until": now() + GRACE_SECONDS}
    connection.execute(update(parts).where(*within, _p.token != part.token).values(retired))
    return True


def forget_all(connection: Connection) -> None:
    """For rows that have come without the files."""
    connection.execute(delete(parts))
    connection.execute(update(generations).values(saved_change=0))


def next_unwanted(connection: Connection) -> str | None:
    """One that was replaced, or whose generation has gone, or whose builder died."""
    unwanted = or_(_p.leased_until < now(), _p.generation_id.is_(None) & _is_ready)
    return connection.scalar(select(_p.token).where(unwanted).limit(1))


def remove(connection: Connection, token: str) -> bool:
    """False if its builder has come back. Otherwise delete the file now, while the row is locked."""
    unwanted = _p.generation_id.is_(None) | (_p.leased_until < now())
    return bool(connection.execute(delete(parts).where(_p.token == token, unwanted)).rowcount)
