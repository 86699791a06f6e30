"""Transactions, alike on SQLite and PostgreSQL."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, Double, Table, Text, create_engine, event, exc, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from regionseek.errors import Conflict, DiskFull, Invalid, Unavailable

MIGRATIONS = Path(__file__).parents[1] / "migrations"
MIGRATION_LOCK = 0x7265_6769_6F6E
BUSY_SECONDS = 60
JOURNAL_SECONDS = 0.5
FULL = frozenset(["SQLITE_FULL", "53100"])
# Not operational errors to the driver: a write on a standby, as in a failover, and an ended idle transaction.
PASSING = frozenset(["25006", "25P03"])
# A machine that loses power closes no connection. By default the server would keep its locks for two hours,
# and a client would wait as long for a dead server. With these, each end gives the other up within 30 s.
KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 4}
UNACKNOWLEDGED_MS = 30_000
CONNECT_SECONDS = 10

log = logging.getLogger(__name__)


class Hinting(SQLiteCompiler):
    """SQLAlchemy's own drops a table's hints, such as INDEXED BY."""

    def get_from_hint_text(self, table: object, text: str | None) -> str | None:
        return text


class Database:
    def __init__(self, url: str) -> None:
        address = _address(url)
        self.is_sqlite = address.get_backend_name() == "sqlite"
        pool = {"max_overflow": -1} if self.is_sqlite else {"max_overflow": 24, "pool_pre_ping": True}
        # A logged error would quote its statement's values: secrets, metadata, URLs with their passwords.
        self._engine = create_engine(address, pool_size=8, hide_parameters=True, **pool)
        event.listen(self._engine, "connect", _prepare_sqlite if self.is_sqlite else _prepare_postgresql)
        if self.is_sqlite:
            self._engine.dialect.statement_compiler = Hinting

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
        except (exc.DBAPIError, exc.TimeoutError) as error:
            cause = getattr(error, "orig", error)
            codes = {getattr(cause, "sqlite_errorname", None), getattr(cause, "sqlstate", None)}
            if codes & FULL:
                raise DiskFull("The database's disk is full. Make room.") from error
            if not (isinstance(error, exc.OperationalError | exc.TimeoutError) or codes & PASSING):
                raise
            log.warning("The database says: %s", str(cause).partition("\n")[0])
            raise Unavailable("The database is not answering. Try again shortly.") from error

    def empty_journal(self) -> None:
        """SQLite's log keeps deleted pages, and never shrinks by itself while readers overlap."""
        if self.is_sqlite:
            with closing(
                sqlite3.connect(str(self._engine.url.database), timeout=JOURNAL_SECONDS)
            ) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def migrate(self) -> None:
        with self.write() as connection:
            if not self.is_sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            _upgrade(connection)

    @contextmanager
    def frozen(self) -> Iterator[Connection]:
        """An SQLite file's rows in this release's schema. Nobody can write meanwhile, and nothing is kept."""
        with self.write() as connection:
            _upgrade(connection)
            yield connection
            connection.rollback()

    def close(self) -> None:
        self._engine.dispose()


@contextmanager
def open_database(url: str) -> Iterator[Database]:
    with closing(Database(url)) as database:
        database.migrate()
        yield database


def _address(url: str) -> URL:
    """No error quotes it, since it may hold a password."""
    try:
        address = make_url(url)
    except (exc.ArgumentError, ValueError):
        address = None
    if address and address.get_backend_name() == "sqlite":
        return address
    if (
        not address
        or address.get_backend_name() not in ("postgres", "postgresql")
        or "@" in (address.host or "")
    ):
        raise Invalid(
            "REGIONSEEK_DATABASE_URL must be like postgresql://user:password@host/name, "
            "with signs in the password percent-encoded."
        )
    defaults = {**KEEPALIVES, "tcp_user_timeout": UNACKNOWLEDGED_MS, "connect_timeout": CONNECT_SECONDS}
    query = {name: str(value) for name, value in defaults.items()} | dict(address.query)
    return address.set(drivername="postgresql+psycopg", query=query)


def _upgrade(connection: Connection) -> None:
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    found = MigrationContext.configure(connection).get_current_revision()
    if found and found not in known:
        raise Conflict(f"A newer release wrote this data (format {found}). Upgrade regionseek.")
    config.attributes["connection"] = connection
    command.upgrade(config, "head")


def _prepare_postgresql(connection: DBAPIConnection, _: object) -> None:
    limits = {f"tcp_{name}": value for name, value in KEEPALIVES.items()} | {
        "tcp_user_timeout": UNACKNOWLEDGED_MS
    }
    with closing(connection.cursor()) as cursor:
        cursor.execute("; ".join(f"SET {name} = {value}" for name, value in limits.items()))
    connection.commit()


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


class unindexed(FunctionElement[str]):
    """A column of text, whose indexes SQLite may not use. Unlike PostgreSQL, it has no statistics."""

    type = Text()
    inherit_cache = True


@compiles(unindexed)
def _unindexed(element: unindexed, compiler: SQLCompiler, **options: Any) -> str:
    return ("+" if compiler.dialect.name == "sqlite" else "") + compiler.process(element.clauses, **options)
