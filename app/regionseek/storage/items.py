"""One file's, or one page's, place in a job."""

from dataclasses import dataclass, fields, replace
from typing import Literal, Self

from sqlalchemy import literal_column

from regionseek.errors import Problem
from regionseek.storage.images import Metadata
from regionseek.storage.tables import items

JobKind = Literal["ingest", "duplicates"]
ItemState = Literal["pending", "indexed", "failed", "skipped", "cancelled"]

# A literal, because neither database uses a partial index for a bound value.
IS_PENDING = items.c.state == literal_column("'pending'")
RETRIABLE = ("failed", "cancelled")


@dataclass(frozen=True)
class Item:
    name: str
    kind: JobKind = "ingest"
    image_id: str | None = None
    id_given: bool = False
    sha256: str | None = None
    location: str | None = None
    stamp: str | None = None
    page: int = 0
    metadata: Metadata | None = None
    """None leaves a replaced image's as it is."""
    source: str | None = None
    replace: bool = False
    state: ItemState = "pending"
    code: str | None = None
    detail: str | None = None

    def failed(self, problem: Problem) -> Self:
        return replace(self, state="failed", code=problem.code, detail=str(problem))

    def skipped(self, code: str, detail: str) -> Self:
        return replace(self, state="skipped", code=code, detail=detail)


COLUMNS = [items.c[field.name] for field in fields(Item)]
