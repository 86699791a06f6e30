"""Jobs and their items, as callers see them."""

import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from sqlalchemy import Connection, bindparam, delete, exists, insert, select

from regionseek.storage.database import now
from regionseek.storage.images import Metadata
from regionseek.storage.queue import IS_PENDING, ItemState
from regionseek.storage.tables import collections, items, jobs

JobState = Literal["queued", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class Job:
    id: str
    collection: str
    total: int
    indexed: int
    failed: int
    skipped: int
    obstacle: str | None
    leased: bool

    @property
    def ended(self) -> bool:
        return self.indexed + self.failed + self.skipped == self.total

    @property
    def state(self) -> JobState:
        if self.ended:
            return "failed" if self.failed == self.total > 0 else "done"
        return "running" if self.leased or self.indexed else "queued"


@dataclass(frozen=True)
class Item:
    name: str
    state: ItemState = "pending"
    image_id: str | None = None
    sha256: str | None = None
    metadata: Metadata = field(default_factory=dict)
    code: str | None = None
    detail: str | None = None


# Items are leased in order, so the first pending one tells whether work has begun.
_first_pending = select(items.c.token).where(items.c.job_id == jobs.c.id, jobs.c.indexed == 0, IS_PENDING)
_JOB = (
    select(jobs.c.id, collections.c.name, *jobs.c["total", "indexed", "failed", "skipped", "obstacle"])
    .add_columns(_first_pending.order_by(items.c.key).limit(1).scalar_subquery().is_not(None))
    .join_from(jobs, collections)
    .where(jobs.c.id == bindparam("id"))
)


def create(connection: Connection, collection_id: int, new: Sequence[Item]) -> str:
    job_id, states = secrets.token_hex(12), Counter(item.state for item in new)
    counts = {"total": len(new), "failed": states["failed"], "skipped": states["skipped"]}
    connection.execute(
        insert(jobs).values(id=job_id, collection_id=collection_id, created_at=now(), **counts)
    )
    if new:
        owners = {"job_id": job_id, "collection_id": collection_id}
        connection.execute(insert(items), [owners | vars(item) for item in new])
    return job_id


def find(connection: Connection, job_id: str) -> Job | None:
    row = connection.execute(_JOB, {"id": job_id}).first()
    return Job(*row) if row else None


def items_after(
    connection: Connection, job_id: str, state: ItemState | None, after: int, most: int
) -> dict[int, Item]:
    columns = [items.c[name] for name in Item.__annotations__]
    statement = select(items.c.key, *columns).where(items.c.job_id == job_id, items.c.key > after)
    if state:
        statement = statement.where(items.c.state == state)
    return {key: Item(*row) for key, *row in connection.execute(statement.order_by(items.c.key).limit(most))}


def forget_old(connection: Connection, seconds: float) -> None:
    """Deletes jobs this old that have ended."""
    unfinished = exists().where(items.c.job_id == jobs.c.id, IS_PENDING)
    connection.execute(delete(jobs).where(jobs.c.created_at < now() - seconds, ~unfinished))
