import hashlib
import json
import stat
from pathlib import Path

import pytest
from sqlalchemy import select, update

from regionseek.errors import Conflict, Unavailable
from regionseek.services.care import backup, moving
from regionseek.services.care.backup import back_up, rows_in
from regionseek.services.care.check import check
from regionseek.services.care.folders import digest
from regionseek.services.care.restore import BadBackup, restore
from regionseek.services.service import open_service
from regionseek.storage import copying, secrets, tables
from tests.conftest import new_database
from tests.harness import Collection, in_process, ok
from tests.pictures import jpeg, jpegs


@pytest.fixture
def elsewhere(shop, tmp_path):
    return shop.service.settings.model_copy(update={"data": tmp_path / "elsewhere", "database_url": None})


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "backup"


def rows(service):
    with service.database.read() as connection:
        every = [table for table in tables.schema.sorted_tables if table is not tables.parts]
        found = {t.name: connection.execute(select(t).order_by(*t.primary_key)).all() for t in every}
    return found | {"secrets": [row for row in found["secrets"] if row.name not in secrets.OWN]}


def blob_in(folder, seed):
    sha256 = hashlib.sha256(jpeg(seed)).hexdigest()
    return folder / "blobs" / sha256[:2] / sha256


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_restored_service_has_every_row_ranks_alike_and_goes_on(shop, elsewhere, folder, kind):
    job_id = shop.collection.send(jpegs([30]))
    manifest = back_up(shop.service, folder)
    assert (manifest.images, manifest.originals, manifest.files_in_place, manifest.lost) == (8, 7, 2, [])
    with new_database(kind) as url:
        settings = elsewhere.model_copy(update={"database_url": url})
        restore(settings, folder)
        with in_process(settings) as site:
            assert rows(site.service) == rows(shop.service)
            assert check(site.service).faults == []
            assert shop.rankings(site) == shop.rankings()
            assert Collection(site).ingest(jpegs([31]))["indexed"] == 1
            assert Collection(site).job(job_id)["indexed"] == 1


def test_a_backup_is_of_one_moment_and_the_sweeper_waits_for_it(shop, elsewhere, folder, monkeypatch):
    before, add = shop.rankings(), copying.add

    def meddling(*arguments):
        monkeypatch.undo()
        ok(shop.collection.delete(shop.collection.ids()["2.jpg"]))
        ok(shop.collection.put("late", jpeg(50)))
        shop.site.sweep()
        add(*arguments)

    monkeypatch.setattr(copying, "add", meddling)
    assert back_up(shop.service, folder).lost == []
    restore(elsewhere, folder)
    with in_process(elsewhere) as site:
        assert shop.rankings(site) == before != shop.rankings()
    shop.site.sweep()
    assert not blob_in(shop.service.settings.data, 2).exists()


def test_a_backup_that_stalls_until_the_sweeper_goes_on_fails_and_leaves_nothing(shop, folder, monkeypatch):
    def stalling(*_):
        with shop.service.database.write() as connection:
            connection.execute(update(tables.pauses).values(leased_until=0))
        return []

    monkeypatch.setattr(backup, "copy_originals", stalling)
    with pytest.raises(Unavailable, match="stalled"):
        back_up(shop.service, folder)
    assert list(folder.iterdir()) == []


def test_only_its_owner_can_read_a_backup(shop, folder):
    folder.mkdir(mode=0o755)
    back_up(shop.service, folder)
    modes = {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in [folder, *folder.rglob("*")]}
    assert modes == {(True, 0o700), (False, 0o600)}


def test_a_backup_says_which_originals_were_lost_already_and_restores_the_rest(shop, elsewhere, folder):
    altered = blob_in(shop.service.settings.data, 1)
    altered.write_bytes(jpeg(1)[:-1])
    assert back_up(shop.service, folder).lost == restore(elsewhere, folder).lost == [altered.name]
    assert blob_in(elsewhere.data, 2).read_bytes() == jpeg(2)


def rewritten(folder, **changes):
    path = folder / backup.MANIFEST
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def of_a_newer_schema(folder):
    with rows_in(folder / backup.ROWS) as database, database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    rewritten(folder, rows_sha256=digest(folder / backup.ROWS))


def with_other_rows(folder):
    with rows_in(folder / backup.ROWS) as database, database.write() as connection:
        connection.execute(update(tables.images).values(name="other"))


HARMS = [
    (lambda folder: (folder / backup.MANIFEST).unlink(), BadBackup, "never finished"),
    (lambda folder: (folder / backup.MANIFEST).write_text('{"form'), BadBackup, "cannot be read"),
    (lambda folder: (folder / backup.ROWS).unlink(), BadBackup, "missing or altered"),
    (with_other_rows, BadBackup, "missing or altered"),
    (lambda folder: blob_in(folder, 3).unlink(), BadBackup, "1 of its originals"),
    (lambda folder: blob_in(folder, 3).write_bytes(jpeg(4)), BadBackup, "1 of its originals"),
    (lambda folder: rewritten(folder, format=2), Conflict, "newer release"),
    (of_a_newer_schema, Conflict, "newer release"),
]


def test_a_damaged_or_newer_backup_is_refused_and_leaves_nothing(shop, elsewhere, tmp_path):
    for number, (harm, error, message) in enumerate(HARMS):
        back_up(shop.service, folder := tmp_path / f"backup{number}")
        harm(folder)
        with pytest.raises(error, match=message):
            restore(elsewhere, folder)
        assert list(elsewhere.data.glob("*")) == []


def test_nothing_that_exists_is_written_over(shop, elsewhere, folder):
    back_up(shop.service, folder)
    before, in_use = shop.rankings(), {"database_url": shop.service.settings.database}
    for refused in (
        lambda: back_up(shop.service, folder),
        lambda: back_up(shop.service, shop.photos),
        lambda: restore(shop.service.settings, folder),
        lambda: restore(elsewhere.model_copy(update=in_use), folder),
    ):
        with pytest.raises(Conflict, match="not empty"):
            refused()
    assert (shop.rankings(), check(shop.service).faults) == (before, [])
    assert restore(elsewhere, folder).images == 8


@pytest.mark.parametrize("step", [(moving, "copy_originals"), (copying, "add"), (Path, "unlink")])
def test_a_restore_that_died_is_not_served_until_it_is_run_again(shop, elsewhere, folder, monkeypatch, step):
    back_up(shop.service, folder)
    monkeypatch.setattr(*step, lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        restore(elsewhere, folder)
    monkeypatch.undo()
    with pytest.raises(Conflict, match="has not finished"), open_service(elsewhere):
        pass
    restore(elsewhere, folder)
    with in_process(elsewhere) as site:
        assert (shop.rankings(site), check(site.service).faults) == (shop.rankings(), [])
