"""Writes a small data folder in this release's format, and the rankings that it gives.

python -m tests.stored.write

Once a format is released, its folder stays as it is, and every later release must rank it alike.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from alembic.script import ScriptDirectory

from regionseek.box import Box
from regionseek.services import deleting, gallery
from regionseek.services.search import Search, search
from regionseek.settings import Settings
from regionseek.storage.database import MIGRATIONS
from regionseek.storage.filters import Filter
from tests.direct import SMALL, direct, queue
from tests.pictures import jpeg, saved, scene

HERE = Path(__file__).parent
NAME = "kept"


def current_format():
    return ScriptDirectory(str(MIGRATIONS)).get_current_head()


def rankings(service):
    queries = {
        "by id": Search(NAME, image_id="1"),
        "by a box": Search(NAME, image_id="1", box=Box(20, 10, 110, 90)),
        "by an upload": Search(NAME, image=upload_of(service, "4")),
        "filtered": Search(NAME, image_id="late", filter=Filter({"shelf": {"gte": 4}})),
    }
    return {
        name: {hit.image.id: hit.score or 0 for hit in search(service, query)}
        for name, query in queries.items()
    }


def upload_of(service, image_id):
    """With a byte more, so that it is described afresh and meets the stored vocabularies."""
    return service.store.blob(gallery.get(service, NAME, image_id).sha256) + b"\0"


def fill(site):
    """It has a saved index, an addition and a delete since then, and an item in the queue."""
    files = {str(seed): jpeg(seed, quality=50) for seed in range(5)}
    queue(site.service, NAME, files | {"crop": saved(scene(1).crop((10, 5, 150, 110)))}, {"shelf": 4})
    site.settle()
    gallery.put(site.service, NAME, "late", jpeg(5, quality=50), None, {"shelf": 2})
    deleting.delete(site.service, NAME, "0")
    queue(site.service, NAME, {"queued": jpeg(6, quality=50)})
    site.sweep()


def main():
    folder = HERE / current_format()
    shutil.rmtree(folder, ignore_errors=True)
    with direct(Settings(data=folder / "data", database_url=None, **SMALL)) as site:
        fill(site)
        (folder / "rankings.json").write_text(json.dumps(rankings(site.service), indent=2) + "\n")
    with closing(sqlite3.connect(folder / "data" / "regionseek.db")) as database:
        database.execute("VACUUM")


if __name__ == "__main__":
    main()
