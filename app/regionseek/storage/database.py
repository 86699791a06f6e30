"""Transactions, alike on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, Double, Table, create_engine, event, exc, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from regionseek.errors import Conflict, DiskFull, Unavailable

MIGRATIONS = Path(__file__).parents[1] / "migrations"
MIGRATION_LOCK = 0x7265_6769_6F6E
BUSY_SECONDS = 60
JOURNAL_SECONDS = 0.5
FULL = frozenset(["SQLITE_FULL", "53100"])


class Database:
    def __init__(self, url: str) -> None:
        address = make_url(url)
        self.is_sqlite = address.get_backend_name() == "sqlite"
        if self.is_sqlite:
            self._engine = create_engine(address, pool_size=8, max_overflow=-1)
            event.listen(self._engine, "connect", _prepare_sqlite)
        else:
            address = address.set(drivername="postgresql+psycopg")
            self._engine = create_engine(address, pool_size=8, max_overflow=24, pool_pre_ping=True)

    def read(self) -> AbstractContextManager[Connection]:
        """A transaction in which every statement sees the same moment."""
        return self._transaction("BEGIN", "REPEATABLE READ")

    def write(self) -> AbstractContextManager[Connection]:
        """A durable transaction. Lock in this order: the collection, items, jobs, blobs."""
        return self._transaction("BEGIN IMMEDIATE", "READ COMMITTED")

    @contextmanager
    def _transaction(self, sqlite_begin: str, postgresql_isolation: str) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                if self.is_sqlite:
                    connection.exec_driver_sql(sqlite_begin)
                else:
                    connection.execution_options(isolation_level=postgresql_isolation)
                yield connection
                connection.commit()
        except (exc.OperationalError, exc.TimeoutError) as error:
            cause = getattr(error, "orig", None)
            if FULL & {getattr(cause, "sqlite_errorname", None), getattr(cause, "sqlstate", None)}:
                raise DiskFull("The database's disk is full. Make room.") from error
            raise Unavailable("The database is not answering. Try again shortly.") from error

    def ping(self) -> None:
        with self.read() as connection:
            connection.execute(select(1))

    def empty_journal(self) -> None:
        """SQLite's log keeps deleted pages, and never shrinks by itself while readers overlap."""
        if self.is_sqlite:
            with closing(
                sqlite3.connect(str(self._engine.url.database), timeout=JOURNAL_SECONDS)
            ) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        with self.write() as connection:
            if not self.is_sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            found = MigrationContext.configure(connection).get_current_revision()
            if found and found not in known:
                raise Conflict(f"A newer release wrote this data (format {found}). Upgrade regionseek.")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    def close(self) -> None:
        self._engine.dispose()


@contextmanager
def open_database(url: str) -> Iterator[Database]:
    with closing(Database(url)) as database:
        database.migrate()
        yield database


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # The driver would open transactions late, and never as IMMEDIATE.
    connection.isolation_level = None
    connection.executescript(f"""
        PRAGMA busy_timeout = {BUSY_SECONDS * 1000};
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = FULL;
        PRAGMA foreign_keys = ON;
        PRAGMA secure_delete = ON;
    """)


def upsert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes `on_conflict_do_...`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


class now(FunctionElement[float]):
    """Seconds since 1970 by the database's clock, the only one that all machines share."""

    type = Double()
    inherit_cache = True


@compiles(now, "sqlite")
def _sqlite_now(*_: object, **__: object) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(now, "postgresql")
def _postgresql_now(*_: object, **__: object) -> str:
    return "date_part('epoch', statement_timestamp())"
