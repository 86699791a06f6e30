"""The queue, under the races that several workers bring."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import update

from regionseek.errors import Unavailable
from regionseek.services.refitting import refit_next
from regionseek.services.working import work_on_queue
from regionseek.storage import queue
from regionseek.storage.tables import items
from tests.harness import Collection, interrupted, names, ok
from tests.pictures import jpeg, jpegs


@pytest.fixture
def collection(alone):
    return Collection(alone)


def expire_leases(site):
    with site.service.database.write() as connection:
        connection.execute(update(items).values(leased_until=0))


def test_workers_side_by_side_index_each_item_once(alone, collection):
    job_id = collection.send(jpegs(range(40)))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: alone.work(), range(4)))
    alone.work()
    assert (collection.job(job_id)["indexed"], collection.job(job_id)["skipped"]) == (40, 0)
    assert len(set(names(collection.search(jpeg(0), limit=99)))) == collection.summary()["images"] == 40


def test_a_dead_workers_items_wait_for_its_lease_and_never_count_as_failed(alone, collection):
    job_id = collection.send(jpegs(range(3)))
    for _ in range(5):
        expire_leases(alone)
        with alone.service.database.write() as connection:
            assert len(queue.lease(connection, job_id, "dead", 600, 10).items) == 3
        assert not work_on_queue(alone.service, alone.crew)
    assert collection.job(job_id)["state"] == "running"
    expire_leases(alone)
    alone.work()
    assert collection.job(job_id)["indexed"] == 3


def test_a_worker_that_lost_its_lease_commits_nothing(alone, collection):
    job_id = collection.send(jpegs(range(3)))

    def overtake():
        expire_leases(alone)
        alone.work()
        ok(collection.delete(collection.ids()["1.jpg"]))

    work_on_queue(alone.service, interrupted(alone.crew, overtake))
    assert sorted(collection.ids()) == ["0.jpg", "2.jpg"]
    assert (collection.job(job_id)["indexed"], collection.job(job_id)["skipped"]) == (3, 0)


def test_a_late_worker_undoes_neither_a_delete_nor_a_replacement(alone, collection):
    job = collection.job(collection.send(jpegs(range(3))))
    ids = {name: item["image_id"] for name, item in collection.items(job).items()}

    def meddle():
        ok(collection.delete(ids["0.jpg"]))
        ok(collection.put(ids["1.jpg"], jpeg(9)))

    work_on_queue(alone.service, interrupted(alone.crew, meddle))
    assert {image["id"] for image in collection.images()} == {ids["1.jpg"], ids["2.jpg"]}
    assert alone.http.get(f"{collection.url}/images/{ids['1.jpg']}/file").content == jpeg(9)
    assert (collection.job(job["id"])["state"], collection.job(job["id"])["skipped"]) == ("done", 2)


def test_a_collection_deleted_under_a_worker_stays_deleted(alone, collection):
    collection.send(jpegs(range(3)))
    work_on_queue(alone.service, interrupted(alone.crew, lambda: ok(alone.http.delete(collection.url))))
    alone.sweep()
    assert (ok(alone.http.get("/collections"))["collections"], alone.files("blobs")) == ([], set())


def test_a_batch_that_a_refit_overtakes_is_encoded_again(alone, collection):
    collection.ingest(jpegs(range(6)))
    ok(alone.http.post(f"{collection.url}/refit"))
    collection.send(jpegs([20, 21]))
    work_on_queue(alone.service, interrupted(alone.crew, lambda: refit_next(alone.service, alone.crew)))
    assert collection.search(jpeg(21, quality=70))[0]["name"] == "21.jpg"


def test_a_passing_trouble_postpones_the_job_and_says_why(alone, collection):
    def unavailable(*_):
        raise Unavailable("The model is not here.")

    job_id = collection.send(jpegs(range(20)))
    with pytest.raises(Unavailable):
        work_on_queue(alone.service, replace(alone.crew, describe=unavailable))
    job = ok(alone.http.get(f"/jobs/{job_id}?wait=true"))
    assert (job["state"], job["failed"], job["obstacle"]) == ("queued", 0, "The model is not here.")
    assert not work_on_queue(alone.service, alone.crew)
    expire_leases(alone)
    alone.work()
    assert (collection.job(job_id)["indexed"], collection.job(job_id)["obstacle"]) == (20, None)


def test_a_fault_on_one_picture_does_not_jam_the_queue(alone, collection):
    def describe(data, *rest):
        return 1 / 0 if data == jpeg(1) else alone.crew.describe(data, *rest)

    job_id = collection.send(jpegs(range(3)))
    work_on_queue(alone.service, replace(alone.crew, describe=describe))
    assert (collection.job(job_id)["indexed"], collection.job(job_id)["failed"]) == (2, 1)


def test_pixels_are_described_once(alone, collection):
    collection.ingest(jpegs(range(3)))
    other = Collection(alone)
    job_id = other.send({"renamed.jpg": jpeg(1)})
    alone.crew = replace(alone.crew, describe=None)
    alone.settle()
    assert other.job(job_id)["indexed"] == 1
