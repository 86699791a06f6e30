import itertools
import os
import subprocess
import sys

import pytest
from sqlalchemy import update

from regionseek.errors import Invalid, MilvusUnavailable
from regionseek.services import saving, upkeep
from regionseek.settings import Settings
from regionseek.storage import milvus, parts, tables
from regionseek.storage.milvus_table import MilvusTable
from tests.harness import Collection, eventually, in_process, ok, problem
from tests.milvus import Lite
from tests.pictures import jpeg, jpegs

PASSWORD = "s3cr3t"


@pytest.fixture
def lite(tmp_path):
    with Lite(tmp_path / "milvus") as lite:
        yield lite


@pytest.fixture
def off(tmp_path, monkeypatch):
    """Settings without Milvus. Every change is worth saving."""
    monkeypatch.setattr(saving, "UNSAVED_CHANGES", 1)
    monkeypatch.setattr(parts, "GRACE_SECONDS", -1)
    return Settings(data=tmp_path / "data", profile="classic", describers=1)


@pytest.fixture
def on(off, lite):
    return off.model_copy(update={"milvus_url": lite.url.replace("//", f"//root:{PASSWORD}@")})


@pytest.fixture
def kept(on):
    with in_process(on) as site:
        yield filled(site)


def filled(site, seeds=range(12)):
    collection = Collection(site, "photos")
    collection.ingest(jpegs(seeds))
    # As if it were large, so that no refit is due.
    with site.service.database.write() as connection:
        connection.execute(update(tables.collections).values(fitted_images=10**6))
    return collection


def ranking(collection):
    hits = collection.search(jpeg(100), limit=99, box="20,20,90,90")
    return [(hit["name"], pytest.approx(hit["score"], abs=1e-5), hit["box"]) for hit in hits]


def worked(site):
    """Does the worker's chores. Says of each part whether it is then in Milvus."""
    service = site.service
    saving.move_parts(service)
    while saving.save_next_part(service):
        pass
    site.sweep()
    upkeep.sweep_milvus(service, {})
    service.shelf.tend(service.database)
    with service.database.read() as connection:
        owners = parts.owners(connection, only_in_milvus=False)
        return [part.in_milvus for _, each in owners for part in parts.of(connection, each)]


def rows(site):
    """The images in each table."""
    server = site.service.milvus
    return [len(server.call("query", name, "key >= 0")) for name in server.tables()]


def test_turning_it_on_and_off_changes_no_answer_at_any_moment(off, on):
    with in_process(off) as site:
        before = ranking(filled(site))
    for settings in on, off, on:
        with in_process(settings) as site:
            assert ranking(Collection(site, "photos")) == before
            assert worked(site) == [settings is on]
            assert ranking(Collection(site, "photos")) == before


def test_a_finished_write_shows_on_another_replica_before_and_after_it_is_saved(kept, on):
    with in_process(on) as replica:
        other = Collection(replica, kept.name)
        ranking(other)
        ok(kept.put("late", jpeg(50)))
        for name in "1.jpg", "2.jpg", "3.jpg":
            ok(kept.delete(kept.ids()[name]))
        before = ranking(other)
        assert {name for name, *_ in before} == set(kept.ids())
        assert rows(replica) == [12, 12]
        assert worked(kept.site) == worked(replica) == [True, True]
        assert rows(replica) == [10, 10]
        assert ranking(other) == before


def test_a_merge_sends_no_image_again(kept, monkeypatch):
    sent, put = [], MilvusTable.put
    monkeypatch.setattr(MilvusTable, "put", lambda self, images: put(self, [*map(noted, images)]))

    def noted(image):
        sent.append(image[0])
        return image

    for seed in 50, 51:
        ok(kept.put(f"late{seed}", jpeg(seed)))
        assert worked(kept.site) == [True, True]
    assert (len(sent), len(set(sent)), rows(kept.site)) == (4, 2, [14, 14])


@pytest.mark.parametrize("harm", ["wiped", "set back"])
def test_what_milvus_has_lost_is_refused_and_then_refilled(kept, lite, harm, tmp_path):
    lite.back_up(tmp_path / "backup")
    ok(kept.put("late", jpeg(50)))
    worked(kept.site)
    before = ranking(kept)
    if harm == "wiped":
        lite.wipe()
    else:
        lite.restore(tmp_path / "backup")
        for name in kept.site.service.milvus.tables():
            kept.site.service.milvus.call("load_collection", name)
    assert "refill" in problem(kept.ask(jpeg(100)), 503, "milvus_unavailable")
    assert worked(kept.site) == [True, True]
    assert ranking(kept) == before


def test_a_collection_that_milvus_refuses_does_not_hold_up_the_others(off, on, monkeypatch):
    def refusing(self, dimensions, create=MilvusTable.create):
        if next(calls) == 0:
            raise MilvusUnavailable("Out of memory.")
        create(self, dimensions)

    calls = itertools.count()
    monkeypatch.setattr(MilvusTable, "create", refusing)
    with in_process(off) as site:
        for seed in 0, 2:
            Collection(site).ingest(jpegs([seed, seed + 1]))
    with in_process(on) as site:
        assert sorted(worked(site)) == [False, True]


def test_an_outage_is_a_503_that_names_no_secret_and_uploads_go_on(kept, lite, monkeypatch, caplog, capfd):
    def meanwhile():
        with monkeypatch.context() as patch:
            patch.setattr(milvus, "READ_SECONDS", 0.2)
            ok(kept.put("late", jpeg(50)))
            for reply in kept.ask(jpeg(100)), kept.http.get("/ready"):
                assert lite.url in problem(reply, 503, "milvus_unavailable")
                assert PASSWORD not in reply.text
            with pytest.raises(MilvusUnavailable):
                saving.move_parts(kept.site.service)

    lite.restart(meanwhile)
    eventually(lambda: kept.http.get("/ready").is_success)
    worked(kept.site)
    assert len(ranking(kept)) == 13
    assert PASSWORD not in f"{caplog.text}{capfd.readouterr()}{kept.site.service.settings}"


def test_old_generations_and_deleted_collections_go_but_not_another_deployments(
    kept, on, tmp_path, monkeypatch
):
    site = kept.site
    with in_process(on.model_copy(update={"data": tmp_path / "other"})) as other:
        theirs = filled(other, range(20, 25))
        before, first = ranking(theirs), set(site.service.milvus.tables())
        ok(kept.http.post(f"{kept.url}/refit"))
        site.refit()
        with monkeypatch.context() as patch:
            patch.setattr(parts, "GRACE_SECONDS", 60)
            worked(site)
            assert first < set(site.service.milvus.tables())
        worked(site)
        assert rows(site) == [12, 12] and not first & set(site.service.milvus.tables())
        ok(kept.http.delete(kept.url))
        worked(site)
        assert (rows(site), rows(other), ranking(theirs)) == ([], [5, 5], before)


@pytest.mark.parametrize("url", [f"root:{PASSWORD}@127.0.0.1", "local.db", f"http://root:{PASSWORD}@"])
def test_a_wrong_url_is_explained_and_not_repeated(url):
    with pytest.raises(Invalid, match="must look like") as caught:
        milvus.Milvus(url, None, "owner")
    assert PASSWORD not in str(caught.value)


def test_the_client_reads_no_env_file_and_python_opens_no_connection_for_it(lite, tmp_path):
    """gRPC, which is not Python, connects to Milvus. A library's telemetry would show here."""
    (tmp_path / ".env").write_text("STRAY=1")
    script = f"""
import os, sys
seen = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and seen.append(event))
from regionseek.storage.milvus import Milvus
print(Milvus({lite.url!r}, None, "owner").tables(), seen, os.environ.get("STRAY"))"""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHON_DOTENV_DISABLED"}
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True)
    assert said == "{} [] None\n"
