"""Bringing a service's rows and files into an empty database and store, for a restore or a migration.

The files go first, and then all rows in one transaction. Until that commits, no replica starts on the
database; and whenever it is interrupted, it can be run again.
"""

from collections.abc import Sequence

from sqlalchemy import Connection

from regionseek.errors import Conflict
from regionseek.services import pairing
from regionseek.services.holding import FLUSH_BYTES, FLUSH_FILES
from regionseek.settings import Settings
from regionseek.storage import copying, inventory, secrets
from regionseek.storage.bucket import Bucket
from regionseek.storage.database import Database
from regionseek.storage.store import Store


def reserve(settings: Settings, database: Database) -> Store:
    """Keeps replicas off the database, which must be empty, and gives its store."""
    with database.read() as connection:
        _require_empty(connection)
    store = pairing.paired(settings, database)
    with database.write() as connection:
        secrets.claim(connection, secrets.ARRIVING)
    return store


def has_arrived(rows: Connection, database: Database) -> bool:
    """Whether an earlier run got as far as its commit."""
    with database.read() as connection:
        return not secrets.get(connection, secrets.ARRIVING) and copying.are_alike(rows, connection)


def move_in(rows: Connection, source: Store, database: Database, store: Store) -> list[str]:
    """After `reserve`. Returns the originals that the source has no sound file for."""
    # A power cut can leave a damaged file in a folder, so there each is compared again.
    there = store.listed("blobs") if isinstance(store.files, Bucket) else set()
    lost = copy_originals(
        source, store, [each for each in inventory.stored_originals(rows) if each not in there]
    )
    for token in inventory.index_tokens(rows):
        if index := source.index(token):
            store.put_index(token, index)
    with database.write() as connection:
        # First, so that of two runs at once the later one waits here, and is then refused.
        secrets.forget(connection, secrets.ARRIVING)
        _require_empty(connection)
        for table, batch in copying.batches(rows):
            copying.add(connection, table, batch)
        copying.analyse(connection)
    return lost


def copy_originals(source: Store, target: Store, hashes: Sequence[str]) -> list[str]:
    """Returns those that the source has no sound file for."""
    lost, unwritten, size = [], {}, 0
    for sha256, data in source.sound_blobs(hashes):
        if data is None:
            lost.append(sha256)
            continue
        unwritten[sha256] = data
        if (size := size + len(data)) >= FLUSH_BYTES or len(unwritten) >= FLUSH_FILES:
            target.put_blobs(unwritten)
            unwritten, size = {}, 0
    target.put_blobs(unwritten)
    return lost


def _require_empty(connection: Connection) -> None:
    if not copying.is_empty(connection):
        raise Conflict("The database is not empty. Set REGIONSEEK_DATABASE_URL to a new one.")
