"""A replica with the wrong store, or the wrong database, is refused."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError
from sqlalchemy import delete
from typer.testing import CliRunner

from regionseek.cli.main import app
from regionseek.services import keys
from regionseek.services.pairing import WrongStore, open_store
from regionseek.settings import Settings
from regionseek.storage import secrets, tables
from regionseek.storage.database import open_database
from tests.harness import Collection, ok, problem
from tests.pictures import jpeg


@pytest.fixture
def used(alone):
    ok(Collection(alone, "shop").put("a", jpeg(1)))
    return alone.service


@pytest.fixture
def elsewhere(fresh, tmp_path):
    """The same database, and another folder."""
    return fresh.model_copy(update={"data": tmp_path / "elsewhere", "database_url": fresh.database})


def run(settings, *words):
    there = {"REGIONSEEK_DATABASE_URL": settings.database, "REGIONSEEK_DATA": str(settings.data)}
    return CliRunner().invoke(app, list(map(str, words)), env=there)


def as_the_first_release_left_it(service):
    (service.settings.data / "owner").unlink()
    with service.database.write() as connection:
        connection.execute(delete(tables.secrets).where(tables.secrets.c.name.in_(secrets.OWN)))


def test_another_store_is_refused_even_before_the_first_upload(alone, fresh, elsewhere):
    with pytest.raises(WrongStore, match="not this database's store"):
        open_store(elsewhere, alone.service.database)
    assert [run(each, "ping").exit_code for each in (fresh, elsewhere)] == [0, 4]
    assert run(elsewhere, "check", "--repair").exit_code == 4
    assert list(elsewhere.data.iterdir()) == []


def test_another_database_may_not_repair_or_adopt_a_store(used, fresh, tmp_path):
    wrong = fresh.model_copy(update={"database_url": f"sqlite:///{tmp_path / 'wrong.db'}"})
    for words in (["ping"], ["check", "--repair"], ["check", "--repair", "--adopt"]):
        assert run(wrong, *words).exit_code == 4
    assert len(used.store.listed("blobs")) == 1


def test_without_a_mark_the_originals_tell_what_belongs_together(used, fresh, elsewhere, tmp_path):
    as_the_first_release_left_it(used)
    with pytest.raises(WrongStore):
        open_store(elsewhere, used.database)
    with open_database(f"sqlite:///{tmp_path / 'wrong.db'}") as wrong, pytest.raises(WrongStore):
        open_store(fresh, wrong)
    assert len(open_store(fresh, used.database).listed("blobs")) == 1


def test_a_store_that_is_copied_whole_is_still_the_databases(used, fresh, elsewhere):
    shutil.copytree(fresh.data, elsewhere.data, ignore=shutil.ignore_patterns("regionseek.db*"))
    assert run(elsewhere, "check").exit_code == 0


def test_a_lost_store_is_replaced_from_a_backup_and_the_old_one_is_then_refused(
    used, alone, fresh, elsewhere, tmp_path
):
    assert run(fresh, "backup", tmp_path / "backup").exit_code == 0
    assert run(elsewhere, "check", "--adopt", "--repair", "--backup", tmp_path / "backup").exit_code == 0
    assert [run(each, "ping").exit_code for each in (fresh, elsewhere)] == [4, 0]
    assert "another store" in problem(alone.http.get("/ready"), 503)


def test_replicas_that_start_together_agree_on_one_store_and_one_first_key(fresh, tmp_path):
    fresh.data.mkdir()
    folders = [tmp_path / str(number) for number in range(6)]

    def start(folder):
        folder.mkdir()
        owner = open_store(fresh, database).owner
        keys.create_first(database, folder)
        return owner

    with open_database(fresh.database) as database, ThreadPoolExecutor(len(folders)) as threads:
        assert len(set(threads.map(start, folders))) == 1
        assert len(keys.every(database)) == len(list(tmp_path.glob("*/first-key"))) == 1


@pytest.mark.parametrize("url", ["bucket", "s3://key:hush@bucket", "s3://bucket/../other", "gs://bucket"])
def test_a_malformed_store_url_is_named_and_not_quoted(url):
    with pytest.raises(ValidationError) as raised:
        Settings(store_url=url)
    [fault] = raised.value.errors()
    assert "s3://bucket/prefix" in fault["msg"] and "hush" not in fault["msg"]
