"""Jobs and their items, as callers see them. Writers must hold the collection's lock."""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, Select, bindparam, delete, exists, func, insert, literal, select, update

from regionseek.storage import blobs
from regionseek.storage.database import now, upsert
from regionseek.storage.items import COLUMNS, IS_PENDING, RETRIABLE, Item, ItemState, JobKind
from regionseek.storage.tables import collections, copies, images, items, jobs

JobState = Literal["queued", "running", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class Job:
    id: str
    collection: str
    collection_id: int
    kind: JobKind
    total: int
    indexed: int
    failed: int
    skipped: int
    cancelled: int
    obstacle: str | None
    created_at: float
    leased: bool

    @property
    def ended(self) -> bool:
        return self.indexed + self.failed + self.skipped + self.cancelled == self.total

    @property
    def state(self) -> JobState:
        if not self.ended:
            return "running" if self.leased or self.indexed else "queued"
        return "cancelled" if self.cancelled else "failed" if self.failed == self.total > 0 else "done"


# Items are leased in order, so the first pending one tells whether work has begun.
_first_pending = select(items.c.token).where(items.c.job_id == jobs.c.id, IS_PENDING).order_by(items.c.key)
_JOBS: Select = select(
    jobs.c.id,
    collections.c.name,
    *jobs.c[
        "collection_id",
        "kind",
        "total",
        "indexed",
        "failed",
        "skipped",
        "cancelled",
        "obstacle",
        "created_at",
    ],
    _first_pending.limit(1).scalar_subquery().is_not(None),
).join_from(jobs, collections)
_BY_ID = _JOBS.where(jobs.c.id == bindparam("id"))


def create(connection: Connection, collection_id: int, kind: JobKind) -> str:
    job_id = secrets.token_hex(12)
    connection.execute(
        insert(jobs).values(id=job_id, collection_id=collection_id, kind=kind, created_at=now())
    )
    return job_id


def extend(connection: Connection, collection_id: int, job_id: str, new: Sequence[Item]) -> None:
    if new:
        owners = {"job_id": job_id, "collection_id": collection_id}
        connection.execute(insert(items), [owners | vars(item) for item in new])
        ended = Counter[str](item.state for item in new if item.state != "pending")
        _count(connection, job_id, total=len(new), **ended)


def extend_with_every_image(connection: Connection, collection_id: int, job_id: str, kind: JobKind) -> None:
    alike = {"job_id": job_id, "kind": kind, "state": "pending", "id_given": False, "replace": False}
    values = {name: literal(value) for name, value in alike.items()}
    taken = {"collection_id": images.c.collection_id, "name": images.c.name, "page": images.c.page}
    columns = values | taken | {"image_id": images.c.id}
    every = select(*columns.values()).where(images.c.collection_id == collection_id).order_by(images.c.key)
    statement = insert(items).from_select(list(columns), every).execution_options(preserve_rowcount=True)
    _count(connection, job_id, total=connection.execute(statement).rowcount)


def find(connection: Connection, job_id: str) -> Job | None:
    row = connection.execute(_BY_ID, {"id": job_id}).first()
    return Job(*row) if row else None


def newest(connection: Connection, collection_id: int, most: int) -> list[Job]:
    statement = _JOBS.where(jobs.c.collection_id == collection_id).order_by(jobs.c.created_at.desc())
    return [Job(*row) for row in connection.execute(statement.limit(most))]


def totals(connection: Connection) -> tuple[int, int]:
    """Of all jobs: the items that are pending, and those that have failed."""
    pending = jobs.c.total - jobs.c.indexed - jobs.c.failed - jobs.c.skipped - jobs.c.cancelled
    queued, failed = connection.execute(select(func.sum(pending), func.sum(jobs.c.failed))).one()
    return int(queued or 0), int(failed or 0)


def items_after(
    connection: Connection, job_id: str, state: ItemState | None, after: int, most: int
) -> dict[int, Item]:
    statement = select(items.c.key, *COLUMNS).where(items.c.job_id == job_id, items.c.key > after)
    statement = statement.where(items.c.state == state) if state else statement
    return {key: Item(*row) for key, *row in connection.execute(statement.order_by(items.c.key).limit(most))}


def cancel(connection: Connection, job_id: str) -> None:
    pending = update(items).where(items.c.job_id == job_id, IS_PENDING)
    _count(
        connection,
        job_id,
        cancelled=connection.execute(pending.values(state="cancelled", token=None)).rowcount,
    )


def retry(connection: Connection, job_id: str) -> None:
    """Queues the failed and the cancelled items again, if it is still known where their bytes are."""
    workable = items.c.sha256.is_not(None) | items.c.location.is_not(None) | (items.c.kind != "ingest")
    again = update(items).values(state="pending", code=None, detail=None, leased_until=0)
    again = again.where(items.c.job_id == job_id, workable)
    _count(
        connection,
        job_id,
        **{s: -connection.execute(again.where(items.c.state == s)).rowcount for s in RETRIABLE},
    )


def add_copies(connection: Connection, job_id: str, pairs: Iterable[tuple[int, int, bool]]) -> None:
    if rows := [
        {"job_id": job_id, "key": key, "other_key": other, "holds": holds} for key, other, holds in pairs
    ]:
        connection.execute(upsert(connection, copies).on_conflict_do_nothing(), rows)


def copies_found(connection: Connection, job_id: str, *, holding: bool) -> list[tuple[int, int]]:
    pairs = select(copies.c.key, copies.c.other_key).where(
        copies.c.job_id == job_id, copies.c.holds == holding
    )
    return [(key, other_key) for key, other_key in connection.execute(pairs)]


def forget_old(connection: Connection, seconds: float) -> None:
    """Deletes jobs this old that have ended."""
    unfinished = exists().where(items.c.job_id == jobs.c.id, IS_PENDING).correlate(jobs)
    old = select(jobs.c.id).where(jobs.c.created_at < now() - seconds, ~unfinished)
    blobs.suspect(connection, select(items.c.sha256).where(items.c.job_id.in_(old)))
    connection.execute(delete(jobs).where(jobs.c.id.in_(old)))


def _count(connection: Connection, job_id: str, **increments: int) -> None:
    sums = {name: jobs.c[name] + increment for name, increment in increments.items()}
    connection.execute(update(jobs).where(jobs.c.id == job_id).values(obstacle=None, **sums))
