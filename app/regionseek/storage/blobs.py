"""Which blobs exist, and which may be gone.

A writer holds a blob from before it writes the file until a row refers to it. Whoever drops a reference
marks the blob as suspect. The sweeper looks only at suspects, and only it unlinks a file.
"""

from collections.abc import Collection

from sqlalchemy import Connection, Select, bindparam, case, delete, exists, select, update

from regionseek.storage.database import now, upsert
from regionseek.storage.tables import blobs, images, items

# After this long, a hold is taken for that of a writer that died.
HOLD_SECONDS = 24 * 3600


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


def any_suspect(connection: Connection) -> bool:
    return bool(connection.scalar(select(exists().where(blobs.c.sweep_at <= now()))))


def forget_unused(connection: Connection, most: int) -> list[str]:
    """Clears some suspects, and returns the unused. Unlink those now, while their rows are locked."""
    due = select(blobs.c.sha256).where(blobs.c.sweep_at <= now()).limit(most)
    suspects = blobs.c.sha256.in_(connection.scalars(due.with_for_update(skip_locked=True)).all())
    used = exists().where(images.c.sha256 == blobs.c.sha256) | exists().where(
        items.c.sha256 == blobs.c.sha256
    )
    unused = connection.scalars(delete(blobs).where(suspects, ~used).returning(blobs.c.sha256)).all()
    connection.execute(update(blobs).where(suspects).values(holds=0, sweep_at=None))
    return list(unused)


def _locked(hashes: Collection[str] | Select) -> Select:
    """In order of hash, so that two writers cannot deadlock."""
    found = select(blobs.c.sha256).where(blobs.c.sha256.in_(hashes))
    return found.order_by(blobs.c.sha256).with_for_update(key_share=True)
