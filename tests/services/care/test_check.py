import hashlib
import os

import pytest
from sqlalchemy import delete, insert, update

from regionseek.services.care.backup import back_up
from regionseek.services.care.check import check, repair
from regionseek.services.care.folders import existing
from regionseek.services.holding import Holding
from regionseek.storage.tables import blobs, collections, encoders, facts, jobs, regions, signatures
from tests.harness import in_process, ok
from tests.pictures import jpeg, jpegs


def sha(seed):
    return hashlib.sha256(jpeg(seed)).hexdigest()


def codes(faults):
    return {fault.code for fault in faults}


def run(shop, *statements):
    with shop.service.database.write() as connection:
        for statement in statements:
            connection.execute(statement)


def blob(shop, seed):
    path = shop.service.settings.data / "blobs" / sha(seed)[:2] / sha(seed)
    path.parent.mkdir(exist_ok=True)
    return path


def state_of(folder):
    return {path: (path.read_bytes(), path.stat().st_ctime_ns) for path in folder.iterdir()}


def test_work_under_way_is_no_fault(shop):
    shop.collection.send(jpegs([30]) | {"bad.jpg": b"?"})
    ok(shop.collection.delete(shop.collection.ids()["1.jpg"]))
    blob(shop, 41).with_name(f"{sha(41)}#1").write_bytes(b"half")
    with Holding(shop.service) as holding:
        holding.put(jpeg(40))
        holding.flush()
        assert check(shop.service).faults == []


def test_what_can_be_made_again_is_found_and_repaired(shop):
    before, in_place, data = shop.rankings(), state_of(shop.photos), shop.service.settings.data
    [index] = (data / "indexes").iterdir()
    (draft := index.with_name("left#1")).write_bytes(b"half")
    os.utime(draft, (0, 0))
    index.with_name("stray").write_bytes(b"?")
    index.write_bytes(index.read_bytes()[:100])
    run(
        shop,
        update(collections).values(images=3, last_change=2),
        update(jobs).values(indexed=0),
        delete(facts).where(facts.c.key == 1),
        update(facts).where(facts.c.key == 2).values(number=5),
        delete(regions).where(regions.c.sha256 == sha(20)),
        update(regions).where(regions.c.sha256 == sha(2)).values(data=b"?"),
        update(encoders).values(data=b"?"),
        update(signatures).where(signatures.c.key == 3).values(data=b"?"),
        update(signatures).where(signatures.c.key == 4).values(key=99),
        insert(blobs).values(sha256=sha(60)),
    )
    found = check(shop.service).faults
    assert sorted(fault.code for fault in found) == [
        "bad_encoders",
        "bad_index",
        *["bad_regions"] * 4,
        *["bad_signature"] * 2,
        "leftover",
        "stray_index",
        "stray_signatures",
        "unused_original",
        *["wrong_count"] * 3,
        *["wrong_facts"] * 2,
    ]
    assert check(shop.service).faults == found
    report = repair(shop.service)
    assert (report.faults, report.repaired) == ([], found)
    with in_process(shop.service.settings) as restarted:
        assert shop.rankings(restarted) == before
    assert state_of(shop.photos) == in_place


def test_a_lost_original_keeps_its_image_until_a_backup_mends_it(shop, tmp_path):
    back_up(shop.service, tmp_path / "backup")
    before = shop.rankings()
    blob(shop, 1).unlink()
    blob(shop, 3).write_bytes(jpeg(3)[:-1])
    left = repair(shop.service).faults
    assert {fault.subject: fault.code for fault in left} == {
        sha(1): "missing_original",
        sha(3): "altered_original",
    }
    assert any("shop/1.jpg" in fault.detail for fault in left)
    assert (shop.rankings(), blob(shop, 3).read_bytes()) == (before, jpeg(3)[:-1])
    assert repair(shop.service, tmp_path / "backup").faults == []
    assert [blob(shop, seed).read_bytes() for seed in (1, 3)] == [jpeg(1), jpeg(3)]


def test_a_repair_loses_no_original_even_if_the_wrong_database_was_made_to_adopt_the_store(shop, tmp_path):
    wrong = shop.service.settings.model_copy(update={"database_url": f"sqlite:///{tmp_path / 'wrong.db'}"})
    (wrong.data / "owner").unlink()
    with existing(wrong, adopt=True), in_process(wrong) as mistaken:
        assert codes(repair(mistaken.service).repaired) == {"stray_original", "stray_index"}
        mistaken.sweep()
    shop.service.store.put_mark()
    report = repair(shop.service)
    assert (codes(report.repaired), report.faults) == ({"missing_original", "bad_index"}, [])
    assert shop.site.files("blobs") == set(map(sha, range(6)))


@pytest.mark.parametrize("regions_too", [False, True])
def test_files_in_place_are_reported_and_neither_they_nor_their_images_are_touched(shop, regions_too):
    (shop.photos / "20.jpg").write_bytes(jpeg(70))
    (shop.photos / "21.jpg").rename(shop.photos / "moved.jpg")
    if regions_too:
        run(shop, delete(regions))
    ids, in_place = shop.collection.ids(), state_of(shop.photos)
    assert codes(repair(shop.service).faults) >= {"changed_file", "unreadable_file"}
    shop.site.sweep()
    assert (shop.collection.ids(), state_of(shop.photos)) == (ids, in_place)
