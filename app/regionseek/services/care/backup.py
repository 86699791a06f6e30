"""A backup: one moment's rows in an SQLite file, that moment's originals, and last of all a manifest."""

from contextlib import AbstractContextManager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel

from regionseek.services.care.folders import digest, filling
from regionseek.services.care.moving import copy_originals
from regionseek.services.service import Service
from regionseek.services.upkeep import unswept
from regionseek.settings import sqlite_url
from regionseek.storage import copying, inventory
from regionseek.storage.database import Database, open_database
from regionseek.storage.files import Folder, sync
from regionseek.storage.store import Store

FORMAT = 1
MANIFEST = "backup.json"
# Not the name that the service uses, so that a backup is never served, and changed, by mistake.
ROWS = "rows.db"


class Manifest(BaseModel):
    format: int = FORMAT
    release: str
    taken_at: datetime
    collections: int
    images: int
    originals: int
    files_in_place: int
    """How many there are. The backup has their rows, and leaves the files out."""
    lost: list[str]
    """The hashes of originals that were missing or altered already."""
    rows_sha256: str


def back_up(service: Service, folder: Path) -> Manifest:
    with filling(folder), unswept(service), rows_in(folder / ROWS) as copy:
        taken_at = datetime.now(UTC)
        with service.database.read() as moment:
            for table, rows in copying.batches(moment):
                with copy.write() as connection:
                    copying.add(connection, table, rows)
        with copy.read() as connection:
            collections = inventory.every_collection(connection)
            originals = inventory.stored_originals(connection)
            in_place = {location for location, _ in inventory.files_in_place(connection)}
        lost = copy_originals(service.store, Store(Folder(folder)), originals)
    manifest = Manifest(
        release=version("regionseek"),
        taken_at=taken_at,
        collections=len(collections),
        images=sum(collection.images for collection in collections),
        originals=len(originals) - len(lost),
        files_in_place=len(in_place),
        lost=lost,
        rows_sha256=digest(folder / ROWS),
    )
    _seal(folder, manifest)
    return manifest


def rows_in(path: Path) -> AbstractContextManager[Database]:
    """In this release's schema."""
    return open_database(sqlite_url(path))


def _seal(folder: Path, manifest: Manifest) -> None:
    """The manifest appears in one step, once all else is on the disk."""
    draft = folder / f"{MANIFEST}.draft"
    draft.touch(0o600)
    draft.write_text(manifest.model_dump_json(indent=2) + "\n")
    sync([draft, folder / ROWS, folder])
    draft.rename(folder / MANIFEST)
    sync([folder, folder.resolve().parent])
