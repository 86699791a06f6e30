"""A database and its store belong together, and neither is ever used with another.

With the wrong store, uploads would be split between two places. With the wrong database, the sweeper and
a repair would take the store's originals for unused ones. So the store bears the database's id as a mark.
"""

from contextlib import closing
from itertools import islice

from sqlalchemy import Connection

from regionseek.errors import Conflict, NotFound, StoreUnavailable
from regionseek.settings import Settings
from regionseek.storage import blobs, copying, inventory, secrets
from regionseek.storage.bucket import Bucket
from regionseek.storage.database import Database
from regionseek.storage.files import Files, Folder
from regionseek.storage.store import MARK, Store

SAMPLE = 16
ADVICE = "Set REGIONSEEK_DATABASE_URL, REGIONSEEK_STORE_URL and --data as for the rest of the service."


class WrongStore(Conflict):
    code = "wrong_store"


def open_store(settings: Settings, database: Database) -> Store:
    """The store to serve from."""
    with database.read() as connection:
        if secrets.get(connection, secrets.ARRIVING):
            raise Conflict("A restore or a migration into this database has not finished. Run it again.")
        if not database.is_sqlite and settings.embedded_database.exists() and copying.is_empty(connection):
            raise Conflict(
                f"The database is empty, and {settings.data} holds one of its own. Bring that over with "
                "`regionseek migrate`, or choose another --data."
            )
    return paired(settings, database)


def paired(settings: Settings, database: Database) -> Store:
    """A database that has no store yet takes this one, if that is free."""
    # Committed first, so that a crash cannot leave a mark that no database knows.
    with database.write() as connection:
        store = Store(files_of(settings), secrets.random(connection, secrets.OWNER))
    with database.write() as connection:
        is_new = secrets.claim(connection, secrets.STORE)
        if not _is_marked(store):
            if not (is_new and _agree(connection, store)):
                raise WrongStore(
                    f"{store.files} is not this database's store. {ADVICE} If its store is lost for good, "
                    "`regionseek check --adopt` takes this one."
                )
            store.put_mark()
    return store


def adopt(settings: Settings, database: Database) -> None:
    """Takes an unmarked store, whatever it holds. The id changes, so the old store is refused from now on."""
    with database.write() as connection:
        if _is_marked(Store(files := files_of(settings), secrets.get(connection, secrets.OWNER))):
            return
        secrets.forget(connection, secrets.OWNER)
        secrets.claim(connection, secrets.STORE)
        store = Store(files, secrets.random(connection, secrets.OWNER))
    store.put_mark()


def require_ready(database: Database, store: Store) -> None:
    """Both answer, and still belong together."""
    with database.read() as connection:
        if secrets.get(connection, secrets.OWNER) != store.owner:
            raise StoreUnavailable("The database has taken another store. Restart this process.")
    store.confirm()


def ping(settings: Settings) -> None:
    """As `require_ready`, from outside the service. It makes nothing, so it pairs nothing by mistake."""
    require_database(settings)
    with closing(Database(settings.database)) as database, database.read() as connection:
        owner = secrets.get(connection, secrets.OWNER) if secrets.exist(connection) else None
    if not (owner and _is_marked(Store(files_of(settings), owner))):
        raise WrongStore(f"This database has no store yet, or another one. {ADVICE}")


def require_database(settings: Settings) -> None:
    if not (settings.database_url or settings.embedded_database.is_file()):
        raise NotFound(f"{settings.data} has no database. Pass --data, or set REGIONSEEK_DATABASE_URL.")


def files_of(settings: Settings) -> Files:
    return Bucket(settings.store_url, settings.data) if settings.store_url else Folder(settings.data)


def _is_marked(store: Store) -> bool:
    """As this database's. Another's mark raises."""
    if (mark := store.mark()) not in (None, store.owner):
        raise WrongStore(
            f"{store.files} is another database's store, as its file `{MARK}` says. {ADVICE} "
            "A new database needs an empty store."
        )
    return mark is not None


def _agree(connection: Connection, store: Store) -> bool:
    """Without a mark, as with the first release's data, the originals tell."""
    if wanted := inventory.some_originals(connection, SAMPLE):
        return any(map(Store(store.files).blob, wanted))
    found = list(islice(store.names("blobs"), SAMPLE))
    return not found or bool(blobs.keep(connection, found))
