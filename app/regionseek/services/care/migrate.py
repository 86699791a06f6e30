"""From an embedded data folder to PostgreSQL and a bucket. The folder is only read."""

from contextlib import closing
from dataclasses import dataclass

from regionseek.errors import Invalid, NotFound
from regionseek.services import pairing
from regionseek.services.care import moving
from regionseek.services.lock import alone_in
from regionseek.settings import Settings, sqlite_url
from regionseek.storage import inventory, secrets
from regionseek.storage.database import Database, open_database
from regionseek.storage.files import Folder
from regionseek.storage.store import Store


@dataclass(frozen=True)
class Migration:
    collections: int
    images: int
    files_in_place: int
    """How many there are. They stay where they are, and every machine must see them there."""
    lost: list[str]
    """The hashes of originals that were missing or altered already."""


def migrate(settings: Settings) -> Migration:
    if not settings.embedded_database.is_file():
        raise NotFound(f"{settings.data} has no database to migrate. Name the service's folder with --data.")
    if not (settings.database_url and settings.store_url):
        raise Invalid("Set REGIONSEEK_DATABASE_URL and REGIONSEEK_STORE_URL to where the data is to go.")
    with (
        # What a server wrote from now on would stay behind.
        alone_in(settings.data),
        open_database(settings.database) as database,
        closing(Database(sqlite_url(settings.embedded_database))) as embedded,
        embedded.frozen() as rows,
    ):
        source = Store(Folder(settings.data))
        if secrets.get(rows, secrets.STORE) and source.mark() != secrets.get(rows, secrets.OWNER):
            raise pairing.WrongStore(
                f"This database's originals are not in {settings.data}. Back it up and restore it."
            )
        if moving.has_arrived(rows, database):
            there = pairing.paired(settings, database).listed("blobs")
            lost = [each for each in inventory.stored_originals(rows) if each not in there]
        else:
            lost = moving.move_in(rows, source, database, moving.reserve(settings, database))
        collections = inventory.every_collection(rows)
        in_place = {location for location, _ in inventory.files_in_place(rows)}
    return Migration(len(collections), sum(each.images for each in collections), len(in_place), lost)
