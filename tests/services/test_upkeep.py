import hashlib

import pytest
from sqlalchemy import func, select, update

from regionseek.services import upkeep
from regionseek.services.holding import Holding
from regionseek.storage import tables
from tests.harness import Collection, ok, problem
from tests.pictures import jpeg, jpegs


def hashes(*seeds):
    return {hashlib.sha256(jpeg(seed)).hexdigest() for seed in seeds}


def rows(site):
    with site.service.database.read() as connection:
        counted = {
            name: select(func.count()).select_from(table) for name, table in tables.schema.tables.items()
        }
        return {name: count for name, statement in counted.items() if (count := connection.scalar(statement))}


@pytest.fixture
def collection(alone):
    return Collection(alone)


def test_a_blob_goes_with_the_last_image_that_uses_it(alone, collection):
    collection.ingest({"a.jpg": jpeg(1), "b.jpg": jpeg(1), "c.jpg": jpeg(2)})
    for name, left in [("a.jpg", hashes(1, 2)), ("b.jpg", hashes(2))]:
        ok(collection.delete(collection.ids()[name]))
        alone.sweep()
        assert alone.files("blobs") == left
    assert rows(alone)["pictures"] == 1


def test_a_queued_or_held_blob_outlives_the_delete_of_its_twin(alone, collection):
    collection.ingest(jpegs([1, 2]))
    collection.send({"again.jpg": jpeg(1)})
    with Holding(alone.service) as holding:
        holding.put(jpeg(2))
        holding.flush()
        for image_id in collection.ids().values():
            ok(collection.delete(image_id))
        alone.sweep()
        assert alone.files("blobs") == hashes(1, 2)
    alone.sweep()
    assert alone.files("blobs") == hashes(1)


def test_the_blobs_of_a_writer_that_died_go_when_its_hold_ends(alone):
    holding = Holding(alone.service)
    holding.put(jpeg(1))
    holding.flush()
    with alone.service.database.write() as connection:
        connection.execute(update(tables.blobs).values(sweep_at=0))
    alone.sweep()
    assert alone.files("blobs") == set()


def test_a_deleted_collection_leaves_nothing(alone, collection):
    collection.ingest(jpegs(range(3)) | {"bad.jpg": b"?"})
    collection.ingest(jpegs(range(3, 8)))
    alone.sweep()
    assert len(alone.files("indexes")) == rows(alone)["generations"] == 1
    collection.send(jpegs([20]))
    ok(alone.http.delete(collection.url))
    alone.sweep()
    assert (alone.files("blobs"), alone.files("indexes"), rows(alone)) == (set(), set(), {"secrets": 3})


def test_a_killed_writers_half_of_a_picture_goes_with_it(alone, collection):
    collection.ingest(jpegs([1]))
    [path] = (alone.service.settings.data / "blobs").glob("*/*")
    path.with_name(f"{path.name}#1").write_bytes(jpeg(1)[:500])
    ok(collection.delete(collection.ids()["1.jpg"]))
    alone.sweep()
    assert alone.files("blobs") == set()


def test_old_jobs_are_forgotten_once_they_have_ended(alone, collection):
    ended, waiting = collection.ingest(jpegs([1]) | {"bad.jpg": b"?"})["id"], collection.send(jpegs([2]))
    with alone.service.database.write() as connection:
        connection.execute(update(tables.jobs).values(created_at=0))
    alone.sweep()
    upkeep.forget_old_jobs(alone.service)
    alone.sweep()
    problem(alone.http.get(f"/jobs/{ended}"), 404)
    assert collection.job(waiting)["state"] == "queued"
    assert alone.files("blobs") == hashes(1, 2)
