"""API keys, of which only hashes are kept."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, insert, select, update

from regionseek.storage import tables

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
