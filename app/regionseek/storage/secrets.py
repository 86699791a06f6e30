"""The few named values that all replicas must agree on."""

import secrets

from sqlalchemy import Connection, delete, inspect, select

from regionseek.storage import tables
from regionseek.storage.database import upsert

URLS = "urls"
"""Signs thumbnail URLs."""
FIRST_KEY = "first_key"
"""The id of the key that a server made because there was none."""
OWNER = "owner"
"""The database's id, which its store bears as a mark."""
STORE = "store"
"""There once a store bears that mark."""
ARRIVING = "arriving"
"""There while a restore or a migration is unfinished."""

OWN = (OWNER, STORE, ARRIVING)
"""Facts about this very database. A copy that had them would sweep the original's store."""


def exist(connection: Connection) -> bool:
    """False in a database that no release has opened."""
    return inspect(connection).has_table(tables.secrets.name)


def get(connection: Connection, name: str) -> str | None:
    return connection.scalar(select(tables.secrets.c.value).where(tables.secrets.c.name == name))


def claim(connection: Connection, name: str, value: str = "yes") -> bool:
    """False if it has a value. Whoever else claims it waits for this transaction to end."""
    fresh = upsert(connection, tables.secrets).values(name=name, value=value).on_conflict_do_nothing()
    return connection.scalar(fresh.returning(tables.secrets.c.name)) is not None


def forget(connection: Connection, name: str) -> None:
    connection.execute(delete(tables.secrets).where(tables.secrets.c.name == name))


def random(connection: Connection, name: str) -> str:
    """Made on first use."""
    claim(connection, name, secrets.token_hex(32))
    return str(get(connection, name))
