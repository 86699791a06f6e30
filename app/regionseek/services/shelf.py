"""The collections that a process has in memory, and how they catch up with the database."""

import logging
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from regionseek.errors import Unavailable
from regionseek.profiles.profile import Profile
from regionseek.services.generation import Generation
from regionseek.services.slots import Slots
from regionseek.services.snapshot import Snapshot
from regionseek.storage import generations, images
from regionseek.storage.collections import Collection
from regionseek.storage.filters import Filter
from regionseek.storage.packing import pack, unpack, unpack_signatures
from regionseek.storage.store import Store

KEPT_COLLECTIONS = 128
KEPT_GENERATIONS = 16
KEPT_MASKS = 64

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded:
    generation_id: int
    change: int
    """The snapshot has every change up to this one, so no greater key."""
    snapshot: Snapshot


class Shelf:
    """Its methods take a `Database.read` connection, and a collection as that transaction sees it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._collections = Slots[Loaded](KEPT_COLLECTIONS)
        self._generations = Slots[Generation](KEPT_GENERATIONS)
        self._masks = Slots[np.ndarray](KEPT_MASKS)

    def current(self, connection: Connection, collection: Collection) -> Loaded | None:
        """As new as `collection`, or newer. None if nothing was ever indexed."""
        generation_id = collection.generation_id
        if generation_id is None:
            return None

        def caught_up(loaded: Loaded | None) -> Loaded:
            if loaded is None or loaded.generation_id < generation_id:
                return self.load(connection, collection, generation_id, collection.last_change)
            if loaded.generation_id > generation_id or loaded.change >= collection.last_change:
                return loaded
            return _replayed(connection, collection, loaded, collection.last_change)

        return self._collections.update(collection.id, caught_up)

    def mask(self, connection: Connection, collection: Collection, only: Filter) -> np.ndarray:
        """By key, up to the collection's last change: whether the image passes the filter."""

        def built() -> np.ndarray:
            mask = np.zeros(collection.last_change + 1, bool)
            mask[images.keys(connection, collection.id, only)] = True
            return mask

        return self._masks.get((collection.id, collection.last_change, str(only)), built)

    def generation(self, connection: Connection, generation_id: int) -> Generation:
        return self._generations.get(generation_id, lambda: _read(connection, generation_id))

    def load(self, connection: Connection, collection: Collection, generation_id: int, change: int) -> Loaded:
        """From the saved index and the changes since, or else from the signatures alone."""
        generation = self.generation(connection, generation_id)
        row = generations.get(connection, generation_id)
        saved = unpack(bytes(data)) if (data := self._store.index(row.token)) else None
        # A file from the future belongs to another history, as after the database alone was restored.
        if saved and (saved_change := int(saved[""]["change"])) <= change:
            start = Loaded(generation_id, saved_change, Snapshot.restored(generation, saved))
            return _replayed(connection, collection, start, change)
        loaded = _replayed(
            connection, collection, Loaded(generation_id, 0, Snapshot.empty(generation)), change
        )
        if row.saved_change or saved:
            log.warning("Rebuilt the index of %s, whose file was missing or unusable.", collection.name)
            with suppress(Unavailable):
                self.save(row.token, loaded)
        return loaded

    def save(self, token: str, loaded: Loaded) -> None:
        self._store.put_index(
            token, pack({"": {"change": np.array(loaded.change)}, **loaded.snapshot.arrays()})
        )

    def drop(self, collection: Collection) -> None:
        self._collections.drop(collection.id)


def _read(connection: Connection, generation_id: int) -> Generation:
    profile = Profile.model_validate_json(generations.get(connection, generation_id).profile)
    fitted = generations.fitted(connection, generation_id)
    return Generation(profile, {system: unpack(data)[""] for system, data in fitted.items()})


def _replayed(connection: Connection, collection: Collection, loaded: Loaded, change: int) -> Loaded:
    snapshot = loaded.snapshot
    if removed := images.removed_since(connection, collection.id, loaded.change):
        snapshot = snapshot.without(removed)
    for batch in generations.signatures_after(connection, loaded.generation_id, loaded.change):
        snapshot = snapshot.extended(
            [key for key, _ in batch], [unpack_signatures(data) for _, data in batch]
        )
    return Loaded(loaded.generation_id, change, snapshot)
