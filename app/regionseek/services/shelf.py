"""The collections that a process has in memory, and how they catch up with the database."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from regionseek.errors import Problem
from regionseek.profiles.profile import Profile
from regionseek.services.generation import Generation
from regionseek.services.saved_parts import Opened, SavedParts
from regionseek.services.slots import Slots
from regionseek.services.snapshot import Snapshot
from regionseek.storage import collections, generations, images, parts
from regionseek.storage.collections import Collection
from regionseek.storage.database import Database
from regionseek.storage.milvus import Milvus
from regionseek.storage.packing import unpack, unpack_signatures
from regionseek.storage.store import Store

KEPT_COLLECTIONS = 128
KEPT_GENERATIONS = 16
TEND_SECONDS = 1
IDLE_SECONDS = 600
IDLE_SECONDS_AN_IMAGE = 0.1
"""A large collection is slow to load again, so it may be idle for longer: a day, at a million images."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded:
    generation_id: int
    change: int
    """The snapshot has every change up to this one, so no greater key."""
    snapshot: Snapshot
    opened: tuple[Opened, ...]
    """Its saved parts, and perhaps those of the generation to come."""
    images: int


class Shelf:
    """Its methods take a `Database.read` connection, and a collection as that transaction sees it."""

    def __init__(self, store: Store, milvus: Milvus | None = None) -> None:
        self._parts = SavedParts(store, milvus)
        self._collections = Slots[Loaded](KEPT_COLLECTIONS)
        self._generations = Slots[Generation](KEPT_GENERATIONS)

    def current(self, connection: Connection, collection: Collection) -> Loaded | None:
        """As new as `collection`, or newer. None if nothing was ever indexed."""
        generation_id = collection.generation_id
        if generation_id is None:
            return None

        def caught_up(loaded: Loaded | None) -> Loaded:
            if loaded is None or loaded.generation_id < generation_id:
                return self._load(connection, collection, generation_id)
            if loaded.generation_id > generation_id or loaded.change >= collection.last_change:
                return loaded
            return _replayed(connection, collection, loaded, loaded.change, loaded.change)

        return self._collections.update(collection.id, caught_up)

    def generation(self, connection: Connection, generation_id: int) -> Generation:
        return self._generations.get(generation_id, lambda: _read(connection, generation_id))

    def mend(self, connection: Connection, part: parts.Part) -> None:
        self._parts.rebuilt(connection, self.generation(connection, part.generation_id).profile, part)

    def drop(self, collection: Collection) -> None:
        self._collections.drop(collection.id)

    def tend(self, database: Database) -> None:
        """Lets idle collections go, and moves the others onto their latest parts, while searches go on."""
        if not (slots := self._collections.filled()):
            return
        with database.read() as connection:
            saved = parts.of_collections(connection, list(slots))
        for collection_id, slot in slots.items():
            its = [row for row in saved if row.collection_id == collection_id]
            kept = slot.value
            if not kept or time.monotonic() - slot.used > IDLE_SECONDS + IDLE_SECONDS_AN_IMAGE * kept.images:
                self._collections.drop(collection_id)
            elif {row.token for row in its} != {each.token for each in kept.opened}:
                # One that waits for the store, or for Milvus to be refilled, must not hold up the others.
                with suppress(Problem):
                    with database.read() as connection:
                        loaded = self._reloaded(connection, collection_id, {row.generation_id for row in its})
                    # It may be behind the one that it replaces. The next search then catches up.
                    with slot.lock:
                        slot.value = loaded

    def _reloaded(
        self, connection: Connection, collection_id: int, generation_ids: set[int]
    ) -> Loaded | None:
        collection = collections.get(connection, collection_id)
        if not (collection and collection.generation_id):
            return None
        loaded = self._load(connection, collection, collection.generation_id)
        coming = [each for each in generation_ids if each > loaded.generation_id]
        ahead = [self._opened(connection, part) for each in coming for part in parts.of(connection, each)]
        return replace(loaded, opened=(*loaded.opened, *ahead))

    def _load(self, connection: Connection, collection: Collection, generation_id: int) -> Loaded:
        """From the saved parts, and the changes since."""
        saved = parts.of(connection, generation_id)
        opened = tuple(self._opened(connection, part) for part in saved)
        blocks = [each.blocks for each in opened if each.blocks]
        start = Loaded(
            generation_id, 0, Snapshot.of(self.generation(connection, generation_id), blocks), opened, 0
        )
        removed_since = min((part.change for part in saved), default=collection.last_change)
        return _replayed(connection, collection, start, removed_since, saved[-1].until if saved else 0)

    def _opened(self, connection: Connection, part: parts.Part) -> Opened:
        return self._parts.open(connection, self.generation(connection, part.generation_id).profile, part)


@contextmanager
def tended(shelf: Shelf, database: Database) -> Iterator[Shelf]:
    done = threading.Event()

    def tend() -> None:
        while not done.wait(TEND_SECONDS):
            try:
                shelf.tend(database)
            except Problem:
                continue  # Searches report an outage, and a generation that has just gone is no fault.
            except Exception:
                log.exception("Could not open the latest parts, and will try again.")

    threading.Thread(target=tend, daemon=True).start()
    try:
        yield shelf
    finally:
        done.set()


def _read(connection: Connection, generation_id: int) -> Generation:
    profile = Profile.model_validate_json(generations.get(connection, generation_id).profile)
    fitted = generations.fitted(connection, generation_id)
    return Generation(profile, {system: unpack(data)[""] for system, data in fitted.items()})


def _replayed(
    connection: Connection, collection: Collection, loaded: Loaded, removed_since: int, added_since: int
) -> Loaded:
    snapshot, change = loaded.snapshot, collection.last_change
    if removed := images.removed_since(connection, collection.id, removed_since):
        snapshot = snapshot.without(removed)
    for batch in generations.signatures_between(connection, loaded.generation_id, added_since, change):
        snapshot = snapshot.extended(
            [key for key, _ in batch], [unpack_signatures(data) for _, data in batch]
        )
    return replace(loaded, change=change, snapshot=snapshot, images=collection.images)
