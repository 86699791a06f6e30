"""Overload, a full disk, metrics, and what a delete leaves on disk."""

import subprocess
import sys
from dataclasses import replace

import pytest
from prometheus_client.parser import text_string_to_metric_families

from regionseek.errors import DiskFull
from regionseek.services import catalogue, upkeep
from regionseek.services.capacity import Turnstile
from regionseek.storage import pictures
from tests.harness import Collection, in_process, ok, problem
from tests.pictures import jpeg, jpegs


def test_overload_gets_a_503_with_retry_after_and_the_probes_still_answer(alone):
    collection, turnstile = Collection(alone), Turnstile(running=1, waiting=0)
    collection.ingest(jpegs([1]))
    alone.http.app.state.service = replace(alone.service, turnstile=turnstile)
    with turnstile.turn():
        for reply in (collection.ask(jpeg(1)), collection.put("a", jpeg(2))):
            problem(reply, 503, "overloaded")
            assert reply.headers["retry-after"] == "1"
        ok(alone.http.get("/ready"))
    assert collection.search(jpeg(1))


def test_a_nearly_full_disk_refuses_uploads_while_searches_and_deletes_go_on(alone, fresh):
    collection = Collection(alone)
    collection.ingest(jpegs([1, 2]))
    job_id = collection.send(jpegs([3]))
    with in_process(fresh.model_copy(update={"min_free_bytes": 2**62})) as cramped:
        collection.site = cramped
        for reply in (collection.post(jpegs([4])), collection.put("a", jpeg(4))):
            assert "MIN_FREE_BYTES" in problem(reply, 507, "disk_full")
        with pytest.raises(DiskFull):
            cramped.work()
        assert "disk" in collection.job(job_id)["obstacle"]
        ok(collection.delete(collection.search(jpeg(1))[0]["id"]))


def test_metrics_give_times_by_stage_the_queues_depth_and_failures(alone):
    collection = Collection(alone)
    collection.ingest(jpegs([1]) | {"bad.jpg": b"?"})
    collection.send(jpegs([2, 3]))
    collection.search(jpeg(1))
    families = text_string_to_metric_families(alone.http.get("/metrics").text)
    samples = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert (samples["regionseek_queued_items",], samples["regionseek_failed_items",]) == (2, 1)
    assert samples["regionseek_stage_seconds_count", "rank"] == 1
    assert samples["regionseek_request_seconds_count", "ingest_files", "202"] == 2


def test_a_fault_gets_a_problem_that_names_the_request(site, monkeypatch, caplog):
    monkeypatch.setattr(catalogue, "summaries", None)
    reply = site.http.get("/collections")
    assert reply.headers["x-request-id"] in problem(reply, 500, "internal_error")
    assert "TypeError" in caplog.text


def test_a_deleted_pictures_bytes_leave_the_data_folder(alone, fresh):
    collection = Collection(alone)
    ok(collection.put("a", jpeg(1)))
    content = pictures.Content(collection.images()[0]["sha256"])
    with alone.service.database.read() as connection:
        thumbnail = pictures.descriptions(connection, [content])[content].thumbnail

    def traces():
        # Another process reads, since closing a file drops every lock that this one holds on it.
        stored = subprocess.check_output(["cat", *(path for path in fresh.data.rglob("*") if path.is_file())])
        return [part in stored for part in (jpeg(1), thumbnail[-900:-880])]

    assert traces() == [True, fresh.database_url is None]
    ok(collection.delete("a"))
    alone.sweep()
    upkeep.empty_journal(alone.service)
    assert traces() == [False, False]


def test_a_second_serve_on_the_same_folder_is_refused(server):
    command = [sys.executable, "-m", "regionseek", "serve", "--port", "0", "--data", server.data]
    second = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert second.returncode != 0
    assert "Another `regionseek serve`" in second.stderr
