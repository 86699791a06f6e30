"""Which blobs exist, and which may be gone.

A writer holds a blob from before it writes the file until a row refers to it. Whoever drops a reference
marks the blob as suspect. The sweeper looks only at suspects, and only it unlinks a file.
"""

from collections.abc import Collection

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    bindparam,
    case,
    delete,
    exists,
    insert,
    select,
    update,
)

from regionseek.storage.database import now, upsert
from regionseek.storage.tables import blobs, images, items, pauses

# After this long, a hold is taken for that of a writer that died.
HOLD_SECONDS = 24 * 3600

IS_USED = exists().where(images.c.sha256 == blobs.c.sha256) | exists().where(items.c.sha256 == blobs.c.sha256)
_paused = exists().where(pauses.c.leased_until > now())


def hold(connection: Connection, hashes: Collection[str]) -> None:
    expiry = now() + HOLD_SECONDS
    statement = upsert(connection, blobs).values(holds=1, sweep_at=expiry)
    held = {"holds": blobs.c.holds + 1, "sweep_at": expiry}
    connection.execute(
        statement.on_conflict_do_update(index_elements=["sha256"], set_=held),
        [{"sha256": sha256} for sha256 in sorted(hashes)],
    )


def release(connection: Connection, hashes: Collection[str]) -> None:
    connection.execute(
        update(blobs)
        .where(blobs.c.sha256 == bindparam("hash"), blobs.c.holds > 0)
        .values(holds=blobs.c.holds - 1, sweep_at=case((blobs.c.holds == 1, now()), else_=blobs.c.sweep_at)),
        [{"hash": sha256} for sha256 in sorted(hashes)],
    )


def suspect(connection: Connection, hashes: Collection[str] | Select) -> None:
    unheld = _locked(hashes).where(blobs.c.holds == 0)
    connection.execute(update(blobs).where(blobs.c.sha256.in_(unheld)).values(sweep_at=now()))


def keep(connection: Connection, hashes: Collection[str]) -> set[str]:
    """Those that exist. The sweeper leaves them alone until the transaction ends."""
    return set(connection.scalars(_locked(hashes)))


def adopt(connection: Connection, sha256: str) -> bool:
    """Gives a stray file a suspect's row, which keeps writers off it. False if it has a row by now."""
    statement = upsert(connection, blobs).values(sha256=sha256, sweep_at=now()).on_conflict_do_nothing()
    return connection.scalar(statement.returning(blobs.c.sha256)) is not None


def pause(connection: Connection, token: str, seconds: float) -> None:
    """Keeps the sweeper off for this long."""
    connection.execute(delete(pauses).where(pauses.c.leased_until < now()))
    connection.execute(insert(pauses).values(token=token, leased_until=now() + seconds))


def prolong(connection: Connection, token: str, seconds: float) -> None:
    """A pause that has lapsed stays so."""
    connection.execute(update(pauses).where(_lasting(token)).values(leased_until=now() + seconds))


def resume(connection: Connection, token: str) -> bool:
    """False if the pause had lapsed."""
    return bool(connection.execute(delete(pauses).where(_lasting(token))).rowcount)


def any_suspect(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(blobs.c.sweep_at <= now()) & ~_paused)))


def forget_unused(connection: Connection, most: int) -> list[str]:
    """Clears some suspects, and returns the unused. Unlink those now, while their rows are locked."""
    due = select(blobs.c.sha256).where(blobs.c.sweep_at <= now()).limit(most)
    suspects = blobs.c.sha256.in_(connection.scalars(due.with_for_update(skip_locked=True)).all())
    # In one statement, so that whoever sees a delete also sees a pause that began before it.
    gone = delete(blobs).where(suspects, ~IS_USED, ~_paused)
    unused = connection.scalars(gone.returning(blobs.c.sha256)).all()
    connection.execute(update(blobs).where(suspects, IS_USED).values(holds=0, sweep_at=None))
    return list(unused)


def _lasting(token: str) -> ColumnElement[bool]:
    return (pauses.c.token == token) & (pauses.c.leased_until > now())


def _locked(hashes: Collection[str] | Select) -> Select:
    """In order of hash, so that two writers cannot deadlock."""
    found = select(blobs.c.sha256).where(blobs.c.sha256.in_(hashes))
    return found.order_by(blobs.c.sha256).with_for_update(key_share=True)
