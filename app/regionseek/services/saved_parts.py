"""The files of saved indexes: making one from signatures, and opening one in place."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from regionseek.errors import Unavailable
from regionseek.index.base import Block
from regionseek.profiles.profile import Profile
from regionseek.storage import generations
from regionseek.storage.packing import pack, unpack_signatures, viewed
from regionseek.storage.parts import Part
from regionseek.storage.store import Store
from regionseek.values import Signature

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Opened:
    token: str
    blocks: dict[str, Block]
    """By system. There are none if all its images have gone."""


class SavedParts:
    """A part stays open for as long as anything uses it, so that snapshots share it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._open = WeakValueDictionary[str, Opened]()

    def open(self, connection: Connection, profile: Profile, part: Part) -> Opened:
        """A file that is missing or damaged is made again."""
        if opened := self._open.get(part.token):
            return opened
        try:
            saved = self._store.index(part.token)
        except Unavailable:
            saved = None
        groups = viewed(saved or self.rebuilt(connection, profile, part))
        blocks = {name: profile.systems[name].encoder.index.block.restored(groups[name]) for name in groups}
        return self._open.setdefault(part.token, Opened(part.token, blocks))

    def rebuilt(self, connection: Connection, profile: Profile, part: Part) -> memoryview:
        data = packed(profile, *signatures_in(connection, part))
        log.warning("Rebuilt the saved index %s, whose file was missing or unusable.", part.token)
        with suppress(Unavailable):
            self._store.put_index(part.token, data)
        return memoryview(data)


def signatures_in(connection: Connection, part: Part) -> tuple[list[int], list[dict[str, Signature]]]:
    keys, signatures = [], []
    for batch in generations.signatures_between(connection, part.generation_id, part.after, part.until):
        keys += [key for key, _ in batch]
        signatures += [unpack_signatures(data) for _, data in batch]
    return keys, signatures


def packed(profile: Profile, keys: list[int], signatures: list[dict[str, Signature]]) -> bytes:
    """Takes the signatures out of their dictionaries, a system at a time, which halves the memory needed."""
    kinds = {name: system.encoder.index.block for name, system in profile.systems.items() if keys}
    return pack(
        {
            name: kind.of(keys, [each.pop(name) for each in signatures]).arrays()
            for name, kind in kinds.items()
        }
    )
