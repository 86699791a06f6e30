"""Backup, restore, check and repair, with the files in a bucket."""

import hashlib

import pytest

from regionseek.errors import Conflict
from regionseek.services.care.backup import back_up
from regionseek.services.care.check import check, repair
from regionseek.services.care.restore import restore
from tests.conftest import new_database
from tests.harness import in_process
from tests.pictures import jpeg


def sha(seed):
    return hashlib.sha256(jpeg(seed)).hexdigest()


def test_a_backup_is_restored_to_a_folder_or_a_bucket_but_not_to_the_one_in_use(shop, new_store, tmp_path):
    back_up(shop.service, backup := tmp_path / "backup")
    with new_database("postgresql") as url:
        beside = shop.service.settings.model_copy(update={"data": tmp_path / "beside", "database_url": url})
        with pytest.raises(Conflict, match="another database's store"):
            restore(beside, backup)
        embedded = {"data": tmp_path / "embedded", "database_url": None, "store_url": None}
        for place in ({"store_url": new_store()}, embedded):
            restore(settings := beside.model_copy(update=place), backup)
            with in_process(settings) as site:
                assert (shop.rankings(site), check(site.service).faults) == (shop.rankings(), [])


def test_a_repair_mends_the_bucket_and_sets_strays_aside_in_it(shop, tmp_path):
    back_up(shop.service, tmp_path / "backup")
    store = shop.service.store
    store.delete_blobs([sha(1)])
    store.put_blobs({sha(2): b"altered", sha(50): jpeg(50)})
    store.files.write({f"indexes/{token}": b"damaged" for token in [*store.listed("indexes"), "stray"]})
    report = repair(shop.service, tmp_path / "backup")
    assert report.faults == []
    assert {fault.code for fault in report.repaired} == {
        *("missing_original", "altered_original", "stray_original"),
        *("bad_index", "stray_index"),
    }
    assert (store.blob(sha(50)), store.strays.blob(sha(50))) == (None, jpeg(50))
