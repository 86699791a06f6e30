"""Several replicas and workers, each with a data folder of its own, as on machines of their own."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import pytest
from sqlalchemy import func, select

from regionseek.services.care.check import check
from regionseek.services.lock import alone_in
from regionseek.services.service import open_service
from regionseek.storage import generations
from regionseek.storage.database import now
from regionseek.storage.tables import items
from tests.harness import Collection, Process, Server, eventually, in_process, names, ok
from tests.pictures import jpeg, jpegs

FILES = 24


def shared_by(cluster):
    return {"database_url": cluster.database_url, "store_url": cluster.store_url, "describers": 1}


@pytest.fixture
def pair(cluster, tmp_path):
    """One collection, through two replicas."""
    with in_process(cluster) as one, in_process(cluster.model_copy(update={"data": tmp_path / "b"})) as other:
        yield Collection(one, "shop"), Collection(other, "shop")


def test_a_finished_write_shows_in_the_next_search_on_another_replica(pair):
    writer, reader = pair

    def found(**fields):
        return set(names(reader.search(jpeg(1), limit=100, **fields)))

    writer.ingest(jpegs(range(3)))
    assert (found(), found(filter='{"sold": true}')) == (set(jpegs(range(3))), set())
    ok(writer.put("new", jpeg(7)))
    assert names(reader.search(jpeg(7)))[0] == "new"
    ok(writer.put("new", jpeg(8)))
    assert names(reader.search(jpeg(8)))[0] == "new"
    ok(writer.http.patch(f"{writer.url}/images/new", json={"metadata": {"sold": True}}))
    assert found(filter='{"sold": true}') == {"new"}
    ok(writer.delete("new"))
    assert "new" not in found()
    job_id = writer.send(jpegs([9]))
    writer.site.work()
    assert reader.job(job_id)["indexed"] == 1 and "9.jpg" in found()
    thumbnail = writer.images()[0]["thumbnail_url"]
    assert thumbnail == reader.images()[0]["thumbnail_url"]


def test_a_new_replica_starts_from_the_saved_index(pair, monkeypatch):
    writer, reader = pair
    writer.ingest(jpegs(range(6)))
    hits = writer.search(jpeg(1))
    monkeypatch.setattr(generations, "signatures_between", lambda *_: [])
    assert reader.search(jpeg(1)) == hits


def test_replicas_may_share_a_data_folder(cluster):
    with alone_in(cluster.data), Server(cluster.data, "--no-worker", **shared_by(cluster)) as replica:
        assert ok(replica.http.get("/ready"))


def batches_at_work(database):
    """A worker has two at most."""
    with database.read() as connection:
        leased = (items.c.state == "pending") & (items.c.leased_until > now())
        return connection.scalar(select(func.count(items.c.token.distinct())).where(leased))


def test_a_replica_and_a_worker_die_in_mid_ingest_and_nothing_is_lost(cluster, tmp_path, record_property):
    shared = shared_by(cluster)
    replicas = [Server(tmp_path / name, "--no-worker", **shared) for name in ("doomed-api", "api")]
    workers = [Process(tmp_path / name, "worker", **shared) for name in ("doomed-worker", "worker")]
    doomed, spared = (Collection(replica, "shop") for replica in replicas)
    files, jobs = {}, []

    def new_files():
        files.update(upload := jpegs(range(len(files), len(files) + FILES)))
        return upload

    def both_workers_are_busy():
        if sum(spared.job(each)["indexed"] for each in jobs) >= len(files) - 2 * FILES:
            jobs.append(spared.send(new_files()))
        return spared.job(jobs[0])["indexed"] and batches_at_work(service.database) > 2

    def send_until_it_dies(upload):
        with suppress(httpx.TransportError):
            while True:
                doomed.send(upload)

    with ThreadPoolExecutor(4) as threads, ExitStack() as running:
        list(threads.map(running.enter_context, [*workers, *replicas]))
        service = running.enter_context(open_service(cluster))
        eventually(both_workers_are_busy)
        jobs.append(doomed.send(new_files()))
        uploading = threads.submit(send_until_it_dies, unanswered := new_files())
        eventually(both_workers_are_busy)
        replicas[0].kill()
        workers[0].kill()
        record_property("indexed at the kill", len(spared.images()))

        # A caller sends again what got no answer, and a supervisor starts the replica again.
        uploading.result()
        jobs.append(spared.send(unanswered))
        running.enter_context(replicas[0])
        replicas[1].settle(spared)
        record_property("images", len(files))
        assert {(job["state"], job["failed"]) for job in map(spared.job, jobs)} == {("done", 0)}
        assert sorted((image["name"], image["sha256"]) for image in doomed.images()) == sorted(
            (name, hashlib.sha256(data).hexdigest()) for name, data in files.items()
        )
        for query in (jpeg(5), jpeg(50, quality=60), jpeg(10_000)):
            hits = spared.search(query, limit=10_000)
            assert (len(hits), doomed.search(query, limit=10_000)) == (len(files), hits)
        assert check(service).faults == []
    logged = [line for each in [*replicas, *workers] for line in each.log.read_text().splitlines()]
    assert [line for line in logged if "Traceback" in line] == []
