"""Keeping saved indexes up to date: saving the tail as a part, merging parts, shedding deleted images."""

import logging
from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import Connection

from regionseek.errors import MilvusUnavailable, NotFound
from regionseek.index.parts import MOST_IMAGES, merged
from regionseek.profiles.profile import Profile
from regionseek.services import milvus_parts, saved_parts
from regionseek.services.leases import renewing
from regionseek.services.service import Service
from regionseek.storage import collections, generations, parts
from regionseek.storage.parts import Part

UNSAVED_CHANGES = 500
"""Replaying fewer at a start is cheaper than saving them."""
UNSAVED_WHILE_BUSY = 4096
WORN_SHARE = 0.2
"""A part is made again once this much of it has been deleted."""

log = logging.getLogger(__name__)


def save_next_part(service: Service) -> bool:
    with service.database.read() as connection:
        due = collections.next_to_save(connection, UNSAVED_CHANGES, UNSAVED_WHILE_BUSY)
    return due is not None and save_part_of(service, due.id, due.generation_id)


def save_index(service: Service, collection_id: int, generation_id: int, unfit: Collection[str] = ()) -> None:
    """Until nothing is left to do, or another worker is at it. `unfit` parts are made again."""
    while save_part_of(service, collection_id, generation_id, unfit):
        pass


def move_parts(service: Service) -> bool:
    """Into Milvus if it has been turned on or has lost them, and out of it if it has been turned off."""
    with service.database.read() as connection:
        owners = parts.owners(connection, only_in_milvus=not service.milvus)
    for collection_id, generation_id in owners:
        try:
            _move_parts_of(service, collection_id, generation_id)
        except NotFound:
            continue
        except MilvusUnavailable as problem:
            # If it refuses just this collection, the others should not wait.
            assert service.milvus
            service.milvus.confirm()
            log.warning("%s", problem)
    return False


def _move_parts_of(service: Service, collection_id: int, generation_id: int) -> None:
    with service.database.read() as connection:
        profile, saved = _profile(connection, generation_id), parts.of(connection, generation_id)
    if unfit := milvus_parts.misplaced(service.milvus, profile, saved):
        log.warning("Moving %d saved parts %s Milvus.", len(unfit), "into" if service.milvus else "out of")
        save_index(service, collection_id, generation_id, unfit)


def save_part_of(
    service: Service, collection_id: int, generation_id: int, unfit: Collection[str] = ()
) -> bool:
    with service.database.write() as connection:
        collection = collections.get(connection, collection_id, lock=True)
        if not (collection and generations.is_free_to_save(connection, generation_id)):
            return False
        if not (part := _next_part(connection, generation_id, unfit)):
            generations.mark_saved(connection, generation_id, collection.last_change)
            return False
        # Its signatures are read later, so it may leave out even more than was removed by this change.
        token = parts.new_token(in_milvus=bool(service.milvus))
        part = replace(part, token=token, change=collection.last_change)
        profile = _profile(connection, generation_id)
        parts.begin(connection, part, service.settings.lease_seconds)
    with renewing(service, lambda connection, seconds: parts.renew(connection, part.token, seconds)):
        _build(service, collection_id, profile, part)
    return True


def _profile(connection: Connection, generation_id: int) -> Profile:
    return Profile.model_validate_json(generations.get(connection, generation_id).profile)


def _next_part(connection: Connection, generation_id: int, unfit: Collection[str]) -> Part | None:
    spans = parts.of(connection, generation_id)
    sizes = [generations.count_between(connection, generation_id, each.after, each.until) for each in spans]
    stale = [
        size <= (1 - WORN_SHARE) * each.images or each.token in unfit
        for size, each in zip(sizes, spans, strict=True)
    ]
    saved = spans[-1].until if spans else 0
    tail = generations.keys_after(connection, generation_id, saved, MOST_IMAGES)
    # Images may arrive while each part is built. To go back for every few would never end.
    marked = generations.get(connection, generation_id).saved_change
    if len(tail) >= (UNSAVED_CHANGES if any(each.change > marked for each in spans) else 1):
        spans, sizes, stale = (
            [*spans, Part("", generation_id, saved, tail[-1])],
            [*sizes, len(tail)],
            [*stale, True],
        )
    for run in merged(sizes):
        if len(spans[run]) > 1 or stale[run.start]:
            return Part("", generation_id, spans[run][0].after, spans[run][-1].until)
    return None


def _build(service: Service, collection_id: int, profile: Profile, part: Part) -> None:
    with service.database.read() as connection:
        keys, signatures = saved_parts.signatures_in(connection, part)
        earlier = parts.of(connection, part.generation_id)
    if service.milvus:
        milvus_parts.write(service.milvus, profile, part, earlier, keys, signatures)
    service.store.put_index(part.token, saved_parts.packed(profile, keys, signatures, part.in_milvus))
    with service.database.write() as connection:
        collections.get(connection, collection_id, lock=True)
        if not parts.finish(connection, replace(part, images=len(keys))):
            service.store.delete_index(part.token)
