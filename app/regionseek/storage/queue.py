"""The jobs' pending items as a queue: leasing them, and settling them under the lease."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Select, bindparam, select, update

from regionseek.storage import blobs
from regionseek.storage.database import now
from regionseek.storage.items import COLUMNS, IS_PENDING, RETRIABLE, Item, JobKind
from regionseek.storage.tables import items, jobs

CHUNK = 10_000
FOR_A_RETRY = ("sha256", "location", "metadata")
"""What an item forgets once it is done, so that its job keeps none of it after the image is deleted."""

_free = IS_PENDING & (items.c.leased_until <= now())


@dataclass(frozen=True)
class Lease:
    """Some items of one job, by key."""

    collection_id: int
    job_id: str
    kind: JobKind
    token: str
    items: Mapping[int, Item]

    @property
    def held(self) -> ColumnElement[bool]:
        return items.c.key.in_(self.items) & (items.c.token == self.token)


def next_job(connection: Connection, newest: bool) -> str | None:
    order = items.c.key.desc() if newest else items.c.key
    return connection.scalar(select(items.c.job_id).where(_free).order_by(order).limit(1))


def lease(connection: Connection, job_id: str, token: str, seconds: float, most: int) -> Lease | None:
    oldest = _unlocked(_free & (items.c.job_id == job_id)).order_by(items.c.key).limit(most)
    statement = update(items).where(items.c.key.in_(connection.scalars(oldest).all()))
    statement = statement.values(token=token, leased_until=now() + seconds)
    rows = sorted(connection.execute(statement.returning(items.c.key, items.c.collection_id, *COLUMNS)))
    leased = {key: Item(*row) for key, _, *row in rows}
    return Lease(rows[0].collection_id, job_id, rows[0].kind, token, leased) if rows else None


def renew(connection: Connection, lease: Lease, seconds: float) -> None:
    held = items.c.key.in_(_unlocked(lease.held))
    connection.execute(update(items).where(held).values(leased_until=now() + seconds))


def still_held(connection: Connection, lease: Lease) -> set[int]:
    """Those that are still this lease's to settle. They stay so until the transaction ends."""
    return set(connection.scalars(select(items.c.key).where(lease.held).with_for_update()))


def postpone(connection: Connection, lease: Lease, seconds: float, why: str) -> None:
    """Gives a batch back, rests its whole job so that others get a turn, and says why."""
    waiting = items.c.key.in_(_unlocked(lease.held | (_free & (items.c.job_id == lease.job_id))))
    connection.execute(update(items).where(waiting).values(token=None, leased_until=now() + seconds))
    connection.execute(update(jobs).where(jobs.c.id == lease.job_id).values(obstacle=why))


def settle(connection: Connection, job_id: str, ended: Mapping[int, Item]) -> None:
    """Ends pending items and counts them in their job. The caller holds their collection's lock."""
    if not ended:
        return
    changes = [
        {"item": key, "token": None}
        | {name: getattr(item, name) for name in ("state", "code", "detail", "image_id")}
        | {name: getattr(item, name) if item.state in RETRIABLE else None for name in FOR_A_RETRY}
        for key, item in ended.items()
    ]
    connection.execute(update(items).where(items.c.key == bindparam("item")), changes)
    counts = Counter(item.state for item in ended.values())
    progress = {state: jobs.c[state] + count for state, count in counts.items()}
    connection.execute(update(jobs).where(jobs.c.id == job_id).values(obstacle=None, **progress))
    if dropped := [item.sha256 for item in ended.values() if item.sha256 and item.state == "skipped"]:
        blobs.suspect(connection, dropped)


def supersede(connection: Connection, collection_id: int, image_ids: Collection[str]) -> int:
    """Withdraws these images' pending items, so that no late worker undoes a delete or a replacement."""
    return _withdraw(connection, items.c.collection_id == collection_id, "image_id", list(image_ids))


def supersede_files(connection: Connection, collection_id: int, source: str, names: Collection[str]) -> None:
    """The same for a source's files, with all their pages, when new versions of them are queued."""
    _withdraw(connection, _of_source(collection_id, source), "name", list(names))


def supersede_unread(
    connection: Connection, collection_id: int, source: str | None, names: Collection[str]
) -> None:
    """The same for items whose id is known only when their turn comes: new versions, files in place, URLs."""
    unread = items.c.location.is_not(None) | (items.c.replace & items.c.source.is_not(None))
    _withdraw(connection, _of_source(collection_id, source) & unread & ~items.c.id_given, "name", list(names))


def forget_bytes(connection: Connection, collection_id: int, hashes: Collection[str]) -> None:
    """A failed or cancelled item keeps its blob for a retry, but not once that picture is deleted."""
    kept = (
        (items.c.collection_id == collection_id) & items.c.sha256.in_(hashes) & items.c.state.in_(RETRIABLE)
    )
    connection.execute(update(items).where(kept).values(dict.fromkeys(FOR_A_RETRY)))


def _withdraw(connection: Connection, scope: ColumnElement[bool], column: str, values: list[str]) -> int:
    by_job: dict[str, dict[int, Item]] = {}
    pending = select(items.c.job_id, items.c.key, *COLUMNS).where(IS_PENDING, items.c.kind == "ingest", scope)
    for start in range(0, len(values), CHUNK):
        for job_id, key, *row in connection.execute(
            pending.where(items.c[column].in_(values[start : start + CHUNK]))
        ):
            by_job.setdefault(job_id, {})[key] = Item(*row).skipped(
                "superseded", "The image was deleted or replaced before its turn came."
            )
    for job_id, ended in by_job.items():
        settle(connection, job_id, ended)
    return sum(map(len, by_job.values()))


def _of_source(collection_id: int, source: str | None) -> ColumnElement[bool]:
    return (items.c.collection_id == collection_id) & (items.c.source == source)


def _unlocked(condition: ColumnElement[bool]) -> Select:
    return select(items.c.key).where(condition).with_for_update(skip_locked=True)
