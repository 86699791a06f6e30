"""A collection's row: its counters, and the lock that puts its writes in order."""

from dataclasses import dataclass

from sqlalchemy import Connection, Row, and_, bindparam, delete, exists, or_, select, update

from regionseek.storage import blobs, parts
from regionseek.storage.database import upsert
from regionseek.storage.generations import is_building
from regionseek.storage.items import IS_PENDING
from regionseek.storage.tables import collections, generations, images, items

# Refitting after a fixed share of change keeps the total cost linear in the number of changes.
STALE_SHARE = 0.25
# While more pictures are on their way, a refit would soon be stale itself, so it waits for more change.
STALE_SHARE_WHILE_BUSY = 7
BUSY_IMAGES = 1000
SETTLED_IMAGES = 100_000
DRIFT_IMAGES = 200
DRIFT_SHARE = 0.05
DRIFT_MISFIT = 1.2

_c = collections.c
_changed = _c.added + _c.removed
_busy = exists().where(items.c.collection_id == _c.id, IS_PENDING, items.c.kind == "ingest")
_drifted = and_(
    _c.added >= DRIFT_IMAGES,
    _c.added >= DRIFT_SHARE * _c.fitted_images,
    _c.added_misfit > DRIFT_MISFIT * _c.fitted_misfit * _c.added,
)
_stale = and_(_c.fitted_images < SETTLED_IMAGES, _changed > 0, _changed >= STALE_SHARE * _c.fitted_images)
_refit_due = and_(_c.images > 0, or_(_c.refits_asked > 0, _stale, _drifted))


@dataclass(frozen=True)
class Collection:
    id: int
    name: str
    profile: str
    generation_id: int | None = None
    images: int = 0
    last_change: int = 0
    refits_asked: int = 0
    obstacle: str | None = None
    fitted_images: int = 0
    fitted_misfit: float = 0
    added: int = 0
    removed: int = 0
    added_misfit: float = 0
    tuned_weights: dict[str, float] | None = None


@dataclass(frozen=True)
class Status:
    name: str
    images: int
    profile: str
    """The one that answers searches."""
    next_profile: str
    ingesting: bool
    refitting: bool
    tuned_weights: dict[str, float] | None
    obstacle: str | None


_BY_NAME = select(collections).where(_c.name == bindparam("name"))


def find(connection: Connection, name: str) -> Collection | None:
    row = connection.execute(_BY_NAME, {"name": name}).first()
    return Collection(*row) if row else None


def get(connection: Connection, collection_id: int, *, lock: bool = False) -> Collection | None:
    statement = select(collections).where(_c.id == collection_id)
    row = connection.execute(statement.with_for_update(key_share=True) if lock else statement).first()
    return Collection(*row) if row else None


def names(connection: Connection, most: int) -> list[str]:
    return list(connection.scalars(select(_c.name).order_by(_c.name).limit(most)))


def statuses(connection: Connection, name: str | None = None) -> list[Status]:
    statement = select(
        _c.name,
        _c.images,
        generations.c.profile,
        _c.profile,
        _busy,
        _refit_due,
        _c.tuned_weights,
        _c.obstacle,
    )
    statement = statement.outerjoin(generations, generations.c.id == _c.generation_id).order_by(_c.name)
    return [
        Status(name, count, answering or wanted, wanted, bool(busy), bool(due), *rest)
        for name, count, answering, wanted, busy, due, *rest in connection.execute(
            statement if name is None else statement.where(_c.name == name)
        )
    ]


def create(connection: Connection, name: str, profile: str) -> bool:
    """False if the name is taken."""
    statement = upsert(connection, collections).values(name=name, profile=profile).on_conflict_do_nothing()
    return connection.scalar(statement.returning(_c.id)) is not None


def remove(connection: Connection, collection: Collection) -> None:
    used = [select(table.c.sha256).where(table.c.collection_id == collection.id) for table in (images, items)]
    blobs.suspect(connection, select(used[0].union(used[1]).subquery()))
    connection.execute(delete(collections).where(_c.id == collection.id))


def count(connection: Connection, collection: Collection, **increments: float) -> None:
    """Adds to its counters."""
    sums = {name: _c[name] + increment for name, increment in increments.items()}
    connection.execute(update(collections).where(_c.id == collection.id).values(sums))


def assign(connection: Connection, collection: Collection, **values: object) -> None:
    connection.execute(update(collections).where(_c.id == collection.id).values(values))


def next_to_refit(connection: Connection, among: int | None = None) -> int | None:
    """The smallest collection that is due for a refit, and that nobody is refitting."""
    outgrown = _changed >= STALE_SHARE_WHILE_BUSY * _c.fitted_images + BUSY_IMAGES
    due = select(_c.id).where(_refit_due, or_(_c.refits_asked > 0, outgrown, ~_busy), ~is_building(_c.id))
    return connection.scalar(
        (due if among is None else due.where(_c.id == among)).order_by(_c.images).limit(1)
    )


def next_to_save(connection: Connection, at_rest: int, while_busy: int) -> Row | None:
    """(id, generation_id) of a collection whose saved index lags by so many changes."""
    lag = _c.last_change - generations.c.saved_change
    behind = select(_c.id, _c.generation_id).join(generations, generations.c.id == _c.generation_id)
    due = lag >= at_rest, or_(lag >= while_busy, ~_busy & ~_refit_due), ~parts.is_building(_c.generation_id)
    return connection.execute(behind.where(*due).order_by(lag.desc()).limit(1)).first()
