"""What a check looks at, and what it finds."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from regionseek.services.service import Service
from regionseek.storage.store import Store


@dataclass(frozen=True)
class Fault:
    code: str
    subject: str
    detail: str
    mend: Callable[[], object] | None = field(default=None, compare=False)
    """Safe beside a running service, whatever has happened since the fault was found."""


@dataclass(frozen=True)
class Scene:
    """One moment's rows, and the files that there were just before. A file comes after its row."""

    service: Service
    connection: Connection
    blobs: Collection[str]
    indexes: Collection[str]
    spares: Sequence[Store]
    """Where a lost original may still be found."""
