import json
import shutil

import pytest
from typer.testing import CliRunner

from regionseek.cli.main import app
from regionseek.errors import Conflict, Invalid, NotFound, Unavailable
from regionseek.services import describing, keys
from regionseek.services.care.check import check
from regionseek.services.care.migrate import migrate
from regionseek.services.lock import alone_in
from regionseek.services.service import open_service
from regionseek.storage import copying
from tests.direct import direct
from tests.harness import Collection, in_process, ok
from tests.machines.relay import refusal
from tests.pictures import jpeg, jpegs
from tests.stored.write import HERE, rankings


@pytest.fixture
def fresh(cluster):
    """The shop starts in the data folder."""
    return cluster.model_copy(update={"database_url": None, "store_url": None})


@pytest.fixture
def target(cluster, shop):
    return cluster.model_copy(update={"folders": (shop.photos,)})


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "serve.lock")
    return {path: path.read_bytes() for path in files}


def test_a_migrated_service_ranks_alike_describes_nothing_again_and_goes_on(
    shop, target, monkeypatch, tmp_path
):
    ok(shop.collection.delete(shop.collection.ids()["1.jpg"]))
    job_id, before = shop.collection.send(jpegs([30])), shop.rankings()
    _, token = keys.create(shop.service.database, "shopkeeper", "admin")
    with monkeypatch.context() as patch:
        patch.setattr(describing, "describe", None)
        done = migrate(target)
    assert (done.collections, done.images, done.files_in_place, done.lost) == (1, 7, 2, [])
    with in_process(target.model_copy(update={"data": tmp_path / "another machine"})) as site:
        site.http.headers["Authorization"] = f"Bearer {token}"
        assert site.service.store.listed("indexes") == shop.service.store.listed("indexes") != set()
        assert (shop.rankings(site), check(site.service).faults) == (before, [])
        assert Collection(site).ingest(jpegs([31]))["indexed"] == Collection(site).job(job_id)["indexed"] == 1


def test_the_first_releases_folder_is_migrated_and_stays_byte_for_byte(cluster, fresh, tmp_path):
    for name in ("data", "upgraded"):
        shutil.copytree(HERE / "0001" / "data", tmp_path / name)
    before = contents(cluster.data)
    migrate(cluster)
    assert contents(cluster.data) == before
    with direct(cluster) as moved, direct(fresh.model_copy(update={"data": tmp_path / "upgraded"})) as stayed:
        assert rankings(moved.service) == rankings(stayed.service)


def test_an_interrupted_migration_is_not_served_and_can_be_run_again(s3, shop, target, monkeypatch):
    def is_refused():
        with pytest.raises(Conflict, match="has not finished"), open_service(target):
            pass

    place = target.store_url.removeprefix("s3:/")
    s3.refusal, s3.refused = refusal(403, "AccessDenied"), f"PUT {place}/blobs".encode()
    with pytest.raises(Unavailable):
        migrate(target)
    is_refused()
    s3.refusal = None
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(copying, "analyse", lambda _: 1 / 0)
        migrate(target)
    is_refused()
    # The originals have arrived, and are not sent again.
    s3.refusal = refusal(403, "AccessDenied")
    assert migrate(target) == migrate(target)
    with in_process(target) as site:
        assert (shop.rankings(site), check(site.service).faults) == (shop.rankings(), [])


def test_what_was_written_since_a_migration_is_not_called_migrated(shop, target):
    migrate(target)
    ok(shop.collection.put("late", jpeg(40)))
    with pytest.raises(Conflict, match="not empty"):
        migrate(target)


def test_a_folder_that_was_not_migrated_is_not_served_as_if_empty(target):
    with pytest.raises(Conflict, match="regionseek migrate"), open_service(target):
        pass
    migrate(target)
    with in_process(target) as site:
        assert len(Collection(site, "shop").images()) == 8


def test_it_needs_a_stopped_service_and_both_ends(target, tmp_path):
    with alone_in(target.data), pytest.raises(Conflict, match="Stop it"):
        migrate(target)
    with pytest.raises(Invalid, match="STORE_URL"):
        migrate(target.model_copy(update={"store_url": None}))
    with pytest.raises(NotFound, match="no database"):
        migrate(target.model_copy(update={"data": tmp_path / "typo"}))


def test_the_command_says_which_originals_were_lost_already(target):
    (lost := next(target.data.glob("blobs/*/*"))).unlink()
    there = {"REGIONSEEK_DATABASE_URL": target.database_url, "REGIONSEEK_STORE_URL": target.store_url}
    first = CliRunner().invoke(app, ["migrate", "--data", str(target.data)], env=there)
    assert (first.exit_code, first.stdout.splitlines()[0]) == (1, "Migrated 8 images of 1 collection.")
    again = CliRunner().invoke(app, ["migrate", "--data", str(target.data), "--json"], env=there)
    assert (again.exit_code, json.loads(again.stdout)["lost"]) == (1, [lost.name])
