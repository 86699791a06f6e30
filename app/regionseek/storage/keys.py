"""API keys, of which only hashes are kept, and the secret that signs URLs."""

import secrets
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, insert, select, update

from regionseek.storage import tables
from regionseek.storage.database import upsert

Role = Literal["search", "write", "admin"]


@dataclass(frozen=True)
class Key:
    id: str
    name: str
    sha256: str
    role: Role
    collections: list[str] | None
    """None for all."""
    rate: int
    """Requests a minute."""
    revoked: bool = False


def every(connection: Connection) -> list[Key]:
    return [Key(*row) for row in connection.execute(select(tables.keys).order_by(tables.keys.c.name))]


def add(connection: Connection, key: Key) -> None:
    connection.execute(insert(tables.keys).values(vars(key)))


def revoke(connection: Connection, key_id: str) -> bool:
    """Its row stays, so that revoking the last key does not open the service to everyone."""
    revoked = update(tables.keys).where(tables.keys.c.id == key_id).values(revoked=True)
    return bool(connection.execute(revoked).rowcount)


def secret(connection: Connection, name: str) -> str:
    """Made on first use, and then the same for every replica."""
    fresh = upsert(connection, tables.secrets).values(name=name, value=secrets.token_hex(32))
    connection.execute(fresh.on_conflict_do_nothing())
    return connection.execute(
        select(tables.secrets.c.value).where(tables.secrets.c.name == name)
    ).scalar_one()
