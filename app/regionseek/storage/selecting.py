"""The keys of the images that pass a filter, at a cost that follows the answer and not the collection."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, Select, select, true, union

from regionseek.storage.database import unindexed
from regionseek.storage.filters import Filter
from regionseek.storage.tables import images, patches

TRIED_FOR_EACH = 50
"""A page is first sought among this many times as many images, in order of id."""

_i = images.c


def passing(connection: Connection, collection_id: int, only: Filter) -> Sequence[int]:
    return connection.scalars(_keys(collection_id).where(_passes(connection, collection_id, only))).all()


def changed_since(connection: Connection, collection_id: int, only: Filter, change: int) -> dict[int, bool]:
    """Whether they pass, for the images added or patched after this change."""
    patched = select(patches.c.key).where(patches.c.collection_id == collection_id, patches.c.change > change)
    rows = select(_i.key, only.condition(collection_id, probing=True)).where(
        _i.collection_id == collection_id
    )
    both = union(rows.where(_i.key > change), rows.where(_i.key.in_(patched)))
    return {key: bool(passes) for key, passes in connection.execute(both)}


def by_id(
    connection: Connection,
    collection_id: int,
    only: Filter | None,
    most: int | None,
    after: str = "",
    source: str | None = None,
) -> Sequence[int]:
    """The first `most` whose ids come after this one."""
    keys = _keys(collection_id).where(true() if source is None else _i.source == source)
    following = keys.where(_i.id > after).order_by(_i.id)
    if only is None:
        return connection.scalars(following.limit(most)).all()
    if most is not None:
        edge = connection.scalar(following.with_only_columns(_i.id).offset(TRIED_FOR_EACH * most).limit(1))
        near = following.where(only.condition(collection_id, probing=True), _i.id < edge if edge else true())
        if len(found := connection.scalars(near.limit(most)).all()) == most or edge is None:
            return found
    # Few pass, so they are quicker sorted than met in the index of ids.
    few = keys.where(_passes(connection, collection_id, only), unindexed(_i.id) > after)
    return connection.scalars(few.order_by(unindexed(_i.id)).limit(most)).all()


def _keys(collection_id: int) -> Select:
    return select(_i.key).where(_i.collection_id == collection_id)


def _passes(connection: Connection, collection_id: int, only: Filter) -> ColumnElement[bool]:
    """PostgreSQL turns probes into joins by itself, and takes quadratic time over a long NOT IN."""
    return only.condition(collection_id, probing=connection.dialect.name == "postgresql")
