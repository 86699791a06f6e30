from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.harness import Collection, InProcess, in_process, ok
from tests.pictures import jpeg, jpegs


@dataclass
class Shop:
    """Six uploads with metadata, and two files indexed in place."""

    site: InProcess
    collection: Collection
    photos: Path

    @property
    def service(self):
        return self.site.service

    def rankings(self, site=None):
        collection = Collection(site or self.site, self.collection.name)
        answers = [collection.search(jpeg(2, quality=60)), collection.search(jpeg(2), filter='{"shelf": 4}')]
        return [[(hit["id"], round(hit["score"], 4), hit["metadata"]) for hit in hits] for hits in answers]


@pytest.fixture
def shop(fresh, tmp_path):
    photos = tmp_path / "photos"
    photos.mkdir()
    for name, data in jpegs([20, 21]).items():
        (photos / name).write_bytes(data)
    with in_process(fresh.model_copy(update={"folders": (photos,)})) as site:
        collection = Collection(site, "shop")
        collection.send(jpegs(range(6)), metadata='{"shelf": 4, "tags": ["a", 1e20, 0.1]}')
        ok(collection.post({}, folder=str(photos)))
        site.settle()
        site.sweep()
        yield Shop(site, collection, photos)
