"""Making, revoking and recognising API keys."""

import hashlib
import logging
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from secrets import token_hex, token_urlsafe

from regionseek.errors import NotFound
from regionseek.filenames import storable
from regionseek.services import names
from regionseek.storage import keys, secrets
from regionseek.storage.database import Database
from regionseek.storage.keys import Key, Role

DEFAULT_RATE = 12_000
FIRST_KEY = "first-key"
CACHE_SECONDS = 0.5
"""How long a server trusts what it has read. A change waits this long before it reports success."""

log = logging.getLogger(__name__)


class Keyring:
    """All keys, from memory, since every request needs them."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._by_hash: Mapping[str, Key] = {}
        self._read_at = -CACHE_SECONDS

    @property
    def is_stale(self) -> bool:
        return time.monotonic() - self._read_at >= CACHE_SECONDS

    def refresh(self) -> None:
        started = time.monotonic()
        with self._database.read() as connection:
            found = {key.sha256: key for key in keys.every(connection)}
        if started > self._read_at:
            self._by_hash, self._read_at = found, started

    def __bool__(self) -> bool:
        return bool(self._by_hash)

    def find(self, token: str) -> Key | None:
        key = self._by_hash.get(_hashed(token))
        return key if key and not key.revoked else None


def create(
    database: Database,
    name: str,
    role: Role,
    collections: Sequence[str] | None = None,
    rate: int = DEFAULT_RATE,
) -> tuple[Key, str]:
    """The key, and its token, which cannot be had again."""
    key, token = _new(name, role, collections, rate)
    with database.write() as connection:
        keys.add(connection, key)
    time.sleep(CACHE_SECONDS)
    return key, token


def create_first(database: Database, folder: Path) -> None:
    """If there is no key yet: an admin key, in a file that only the service's user can read."""
    path, (key, token) = folder / FIRST_KEY, _new("first", "admin", None, DEFAULT_RATE)
    with database.write() as connection:
        # Of replicas that start together, only one makes it.
        if keys.every(connection) or not secrets.claim(connection, secrets.FIRST_KEY, key.id):
            return
        path.unlink(missing_ok=True)
        with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            print(token, file=file, flush=True)
            os.fsync(file.fileno())
        keys.add(connection, key)
    log.info("Requests need a key. The first one is in %s", path)


def every(database: Database) -> list[Key]:
    with database.read() as connection:
        return keys.every(connection)


def revoke(database: Database, key_id: str) -> None:
    with database.write() as connection:
        if not (key_id.isalnum() and keys.revoke(connection, key_id)):
            raise NotFound("No key has this id. `regionseek keys list` shows them.")
    time.sleep(CACHE_SECONDS)


def url_secret(database: Database) -> str:
    with database.write() as connection:
        return secrets.random(connection, secrets.URLS)


def _new(name: str, role: Role, collections: Sequence[str] | None, rate: int) -> tuple[Key, str]:
    key_id = token_hex(4)
    token = f"rsk_{key_id}_{token_urlsafe(32)}"
    scope = [names.collection_name(each) for each in collections] if collections else None
    return Key(key_id, storable(name), _hashed(token), role, scope, rate), token


def _hashed(token: str) -> str:
    """A token has 256 random bits, so a quick hash is as safe as a slow one."""
    return hashlib.sha256(token.encode()).hexdigest()
