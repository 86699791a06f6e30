"""From a backup to a data folder and a database of either kind, which must both be empty."""

import json
import shutil
from pathlib import Path

from regionseek.errors import Conflict, Invalid
from regionseek.services import upkeep
from regionseek.services.care.backup import FORMAT, MANIFEST, ROWS, Manifest, copy_originals, rows_in
from regionseek.services.care.folders import digest, filling
from regionseek.services.service import UNRESTORED, open_service
from regionseek.settings import Settings
from regionseek.storage import copying, generations, inventory
from regionseek.storage.database import open_database
from regionseek.storage.store import Store, sync


class BadBackup(Invalid):
    code = "bad_backup"


def restore(settings: Settings, folder: Path) -> Manifest:
    """The backup is only read. If it is refused, the data folder and the database stay empty."""
    manifest, staged = manifest_in(folder), settings.data / UNRESTORED
    with filling(settings.data):
        # While this file is there, the service refuses the folder.
        staged.touch()
        sync([settings.data])
        with open_database(settings.database) as database, database.read() as connection:
            if not copying.is_empty(connection):
                raise Conflict("The database is not empty. Set REGIONSEEK_DATABASE_URL to a new one.")
        _stage(folder, manifest, staged, Store(settings.data))
    with (
        rows_in(staged) as source,
        open_database(settings.database) as target,
        source.read() as reading,
        target.write() as writing,
    ):
        for table, rows in copying.batches(reading):
            copying.add(writing, table, rows)
        collections = inventory.every_collection(writing)
        for generation_id in filter(None, (collection.generation_id for collection in collections)):
            generations.mark_saved(writing, generation_id, change=0)
    staged.unlink()
    sync([settings.data])
    with open_service(settings) as service:
        for collection in collections:
            upkeep.save_index_of(service, collection.id)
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


def _stage(folder: Path, manifest: Manifest, staged: Path, store: Store) -> None:
    """Copies and verifies all files. An older backup's rows are migrated in the copy."""
    if (
        not (folder / ROWS).is_file()
        or digest(shutil.copyfile(folder / ROWS, staged)) != manifest.rows_sha256
    ):
        raise _damaged(f"{ROWS} is missing or altered")
    with rows_in(staged) as database, database.read() as connection:
        originals = sorted(set(inventory.stored_originals(connection)) - set(manifest.lost))
    if lost := copy_originals(Store(folder), store, originals):
        raise _damaged(f"{len(lost):,} of its originals are missing or altered, such as {lost[0]}")


def _damaged(how: str) -> BadBackup:
    return BadBackup(f"The backup is damaged: {how}. Use another one.")
