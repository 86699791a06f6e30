"""The jobs' pending items as a queue: leasing them, and settling them under the lease."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal, Self

from sqlalchemy import ColumnElement, Connection, Select, bindparam, literal_column, select, update

from regionseek.errors import Problem
from regionseek.storage import blobs
from regionseek.storage.database import now
from regionseek.storage.images import Metadata
from regionseek.storage.tables import items, jobs

# A literal, because neither database uses a partial index for a bound value.
IS_PENDING = items.c.state == literal_column("'pending'")

ItemState = Literal["pending", "indexed", "failed", "skipped"]


@dataclass(frozen=True)
class Outcome:
    state: ItemState
    code: str | None = None
    detail: str | None = None

    @classmethod
    def failure(cls, problem: Problem) -> Self:
        return cls("failed", problem.code, str(problem))


INDEXED = Outcome("indexed")
SUPERSEDED = Outcome("skipped", "superseded", "The image was deleted or replaced before its turn came.")


@dataclass(frozen=True)
class Task:
    """A leased item."""

    key: int
    collection_id: int
    name: str
    image_id: str
    sha256: str
    metadata: Metadata


_free = IS_PENDING & (items.c.leased_until <= now())


def next_collection(connection: Connection) -> int | None:
    return connection.scalar(select(items.c.collection_id).where(_free).order_by(items.c.key).limit(1))


def lease(connection: Connection, collection_id: int, token: str, seconds: float, most: int) -> list[Task]:
    # "+ 0" keeps SQLite on the index that is in order of key, so that it need not sort the whole queue.
    oldest = _unlocked(_free & (items.c.collection_id + 0 == collection_id)).order_by(items.c.key).limit(most)
    statement = update(items).where(items.c.key.in_(connection.scalars(oldest).all()))
    statement = statement.values(token=token, leased_until=now() + seconds)
    rows = connection.execute(statement.returning(*(items.c[name] for name in Task.__annotations__)))
    return sorted((Task(*row) for row in rows), key=lambda task: task.key)


def renew(connection: Connection, keys: Collection[int], token: str, seconds: float) -> None:
    held = _unlocked(_held(keys, token))
    connection.execute(update(items).where(items.c.key.in_(held)).values(leased_until=now() + seconds))


def still_held(connection: Connection, keys: Collection[int], token: str) -> set[int]:
    """Those that are still this lease's to settle. They stay so until the transaction ends."""
    return set(connection.scalars(select(items.c.key).where(_held(keys, token)).with_for_update()))


def postpone(
    connection: Connection, collection_id: int, keys: Collection[int], token: str, seconds: float, why: str
) -> None:
    """Gives a batch back, rests its collection's whole queue so that others get a turn, and tells the jobs why."""
    waiting = _unlocked(_held(keys, token) | (_free & (items.c.collection_id == collection_id)))
    statement = update(items).where(items.c.key.in_(waiting)).values(token=None, leased_until=now() + seconds)
    job_ids = set(connection.scalars(statement.returning(items.c.job_id)))
    connection.execute(update(jobs).where(jobs.c.id.in_(job_ids)).values(obstacle=why))


def settle(connection: Connection, outcomes: Mapping[int, Outcome]) -> None:
    """Ends pending items and counts them in their jobs. The caller holds their collection's lock."""
    if not outcomes:
        return
    rows = connection.execute(
        select(items.c.key, items.c.job_id, items.c.sha256).where(items.c.key.in_(outcomes))
    )
    changes, counts, dropped = [], Counter[tuple[str, str]](), []
    for key, job_id, sha256 in rows.all():
        outcome = outcomes[key]
        changes.append({"item": key, "sha256": None, "token": None, **vars(outcome)})
        counts[job_id, outcome.state] += 1
        if outcome.state != "indexed":
            dropped.append(sha256)
    connection.execute(update(items).where(items.c.key == bindparam("item")), changes)
    for (job_id, state), count in counts.items():
        progress = {state: jobs.c[state] + count, "obstacle": None}
        connection.execute(update(jobs).where(jobs.c.id == job_id).values(progress))
    if dropped:
        blobs.suspect(connection, dropped)


def supersede(connection: Connection, collection_id: int, image_ids: Collection[str]) -> int:
    """Withdraws the pending items of these images, so that no late worker undoes a delete or a replacement."""
    theirs = IS_PENDING & (items.c.collection_id == collection_id) & items.c.image_id.in_(image_ids)
    keys = connection.scalars(select(items.c.key).where(theirs)).all()
    settle(connection, dict.fromkeys(keys, SUPERSEDED))
    return len(keys)


def _held(keys: Collection[int], token: str) -> ColumnElement[bool]:
    return items.c.key.in_(keys) & (items.c.token == token)


def _unlocked(condition: ColumnElement[bool]) -> Select:
    return select(items.c.key).where(condition).with_for_update(skip_locked=True)
