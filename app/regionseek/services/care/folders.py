"""The folders that these commands read and fill."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import exc

from regionseek.errors import Conflict
from regionseek.services import pairing
from regionseek.services.service import Service, open_service
from regionseek.settings import Settings
from regionseek.storage.database import open_database

# A file system's own, so a freshly mounted volume counts as empty.
RECOVERED = "lost+found"


@contextmanager
def existing(settings: Settings, adopt: bool = False) -> Iterator[Service]:
    """Opening creates what it does not find, and a backup or a check of that would mislead."""
    pairing.require_database(settings)
    try:
        if adopt:
            with open_database(settings.database) as database:
                pairing.adopt(settings, database)
        with open_service(settings) as service:
            yield service
    except exc.DatabaseError as error:
        raise Conflict(f"The database cannot be read: {error.orig}. Restore a backup.") from error


@contextmanager
def filling(folder: Path) -> Iterator[None]:
    """The folder must be new or empty. It becomes private, and is emptied again if the block fails."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if _contents(folder):
        raise Conflict(f"{folder} is not empty. Name a folder that is new or empty.")
    folder.chmod(0o700)
    try:
        yield
    except BaseException:
        for path in _contents(folder):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        raise
    for path in _contents(folder):
        for each in [path, *path.rglob("*")]:
            each.chmod(0o700 if each.is_dir() else 0o600)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _contents(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if path.name != RECOVERED]
