"""The files of saved indexes: making one from signatures, and opening one in place."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from regionseek.errors import Unavailable
from regionseek.index.base import Block
from regionseek.index.remote import REMOTE
from regionseek.index.roster import Roster
from regionseek.profiles.profile import Profile
from regionseek.services.milvus_parts import tables
from regionseek.storage import generations
from regionseek.storage.milvus import Milvus
from regionseek.storage.packing import pack, unpack_signatures, viewed
from regionseek.storage.parts import Part
from regionseek.storage.store import Store
from regionseek.values import Arrays, Signature

REBUILT_IN_AN_OUTAGE = 4096

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Opened:
    token: str
    blocks: dict[str, Block | Roster]
    """By system. There are none if all its images have gone."""


class SavedParts:
    """A part stays open for as long as anything uses it, so that snapshots share it."""

    def __init__(self, store: Store, milvus: Milvus | None) -> None:
        self._store, self._milvus = store, milvus
        self._open = WeakValueDictionary[str, Opened]()

    def open(self, connection: Connection, profile: Profile, part: Part) -> Opened:
        """A file that is missing or damaged is made again."""
        if opened := self._open.get(part.token):
            return opened
        far = tables(self._milvus, profile, part.generation_id) if self._milvus and part.in_milvus else {}
        blocks = {
            name: Roster(far[name], part.token, arrays["keys"], arrays["frequencies"])
            if name in far
            else profile.systems[name].encoder.index.block.restored(arrays)
            for name, arrays in viewed(self._data(connection, profile, part)).items()
        }
        return self._open.setdefault(part.token, Opened(part.token, blocks))

    def rebuilt(self, connection: Connection, profile: Profile, part: Part) -> memoryview:
        data = packed(profile, *signatures_in(connection, part), part.in_milvus)
        log.warning("Rebuilt the saved index %s, whose file was missing or unusable.", part.token)
        with suppress(Unavailable):
            self._store.put_index(part.token, data)
        return memoryview(data)

    def _data(self, connection: Connection, profile: Profile, part: Part) -> memoryview:
        if part.in_milvus and not self._milvus:
            # Until the worker has saved it as a whole file. This file stays, for those who do use Milvus.
            return memoryview(packed(profile, *signatures_in(connection, part)))
        try:
            saved = self._store.index(part.token)
        except Unavailable:
            # A small part is soon made again, so searches go on. For a large one they wait for the store.
            if part.images > REBUILT_IN_AN_OUTAGE:
                raise
            saved = None
        return saved or self.rebuilt(connection, profile, part)


def signatures_in(connection: Connection, part: Part) -> tuple[list[int], list[dict[str, Signature]]]:
    keys, signatures = [], []
    for batch in generations.signatures_between(connection, part.generation_id, part.after, part.until):
        keys += [key for key, _ in batch]
        signatures += [unpack_signatures(data) for _, data in batch]
    return keys, signatures


def packed(
    profile: Profile, keys: list[int], signatures: list[dict[str, Signature]], in_milvus: bool = False
) -> bytes:
    """Takes the signatures out of their dictionaries, a system at a time, which halves the memory needed."""

    def arrays(name: str) -> Arrays:
        kind, its = profile.systems[name].encoder.index, [each.pop(name) for each in signatures]
        return (
            Roster.arrays_of(keys, its) if in_milvus and kind in REMOTE else kind.block.of(keys, its).arrays()
        )

    return pack({name: arrays(name) for name in profile.systems if keys})
