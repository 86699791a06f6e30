"""From a backup to a data folder, a database of either kind and a store, which must all be empty."""

import json
import shutil
from contextlib import nullcontext
from pathlib import Path

from regionseek.errors import Conflict, Invalid
from regionseek.services import saving
from regionseek.services.care import moving
from regionseek.services.care.backup import FORMAT, MANIFEST, ROWS, Manifest, rows_in
from regionseek.services.care.folders import digest, filling
from regionseek.services.service import UNRESTORED, open_service
from regionseek.settings import Settings
from regionseek.storage import inventory, parts
from regionseek.storage.database import open_database
from regionseek.storage.files import Folder, sync
from regionseek.storage.store import Store


class BadBackup(Invalid):
    code = "bad_backup"


def restore(settings: Settings, folder: Path) -> Manifest:
    """The backup is only read. A refusal leaves all empty, and what was interrupted can be run again."""
    manifest, staged = manifest_in(folder), settings.data / UNRESTORED
    source, again = Store(Folder(folder)), staged.exists()
    with nullcontext() if again else filling(settings.data):
        _stage(folder, manifest, staged)
        _verify(source, manifest, staged)
        with rows_in(staged) as backup, backup.read() as rows, open_database(settings.database) as database:
            store = (
                None if again and moving.has_arrived(rows, database) else moving.reserve(settings, database)
            )
    if store:
        with rows_in(staged) as backup, backup.read() as rows, open_database(settings.database) as database:
            moving.move_in(rows, source, database, store)
    staged.unlink()
    sync([settings.data])
    _save_indexes(settings)
    return manifest


def manifest_in(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        raise BadBackup(f"{folder} has no {MANIFEST}, so it is no backup, or one that never finished.")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields["format"] > FORMAT:
            raise Conflict(
                f"A newer release wrote this backup (format {fields['format']}). Upgrade regionseek."
            )
        return Manifest.model_validate(fields)
    except (ValueError, KeyError, TypeError):
        raise _damaged(f"{MANIFEST} cannot be read") from None


def _stage(folder: Path, manifest: Manifest, staged: Path) -> None:
    """While this copy is there, the service refuses the folder. An older backup's rows are migrated in it."""
    staged.touch()
    for journal in staged.parent.glob(f"{staged.name}-*"):
        journal.unlink()
    sync([staged.parent])
    if (
        not (folder / ROWS).is_file()
        or digest(shutil.copyfile(folder / ROWS, staged)) != manifest.rows_sha256
    ):
        raise _damaged(f"{ROWS} is missing or altered")
    with rows_in(staged) as database, database.write() as connection:
        parts.forget_all(connection)


def _verify(source: Store, manifest: Manifest, staged: Path) -> None:
    with rows_in(staged) as database, database.read() as connection:
        originals = sorted(set(inventory.stored_originals(connection)) - set(manifest.lost))
    if lost := [sha256 for sha256, data in source.sound_blobs(originals) if data is None]:
        raise _damaged(f"{len(lost):,} of its originals are missing or altered, such as {lost[0]}")


def _save_indexes(settings: Settings) -> None:
    with open_service(settings) as service:
        with service.database.read() as connection:
            collections = inventory.every_collection(connection)
        for collection in collections:
            if collection.generation_id:
                saving.save_index(service, collection.id, collection.generation_id)


def _damaged(how: str) -> BadBackup:
    return BadBackup(f"The backup is damaged: {how}. Use another one.")
