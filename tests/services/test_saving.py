import shutil

import pytest
from sqlalchemy import func, select, update

from regionseek.errors import DiskFull
from regionseek.services import catalogue, saving, shelf
from regionseek.storage import parts, tables
from tests.harness import Collection, eventually, in_process, ok
from tests.pictures import jpeg, jpegs


@pytest.fixture
def kept(alone, monkeypatch):
    """Sixteen images in one saved part. Every change is worth saving."""
    monkeypatch.setattr(saving, "UNSAVED_CHANGES", 1)
    monkeypatch.setattr(parts, "GRACE_SECONDS", -1)
    collection = Collection(alone)
    collection.ingest(jpegs(range(16)))
    # As if it were large, so that no refit is due.
    with alone.service.database.write() as connection:
        connection.execute(update(tables.collections).values(fitted_images=10**6))
    return collection


def ranking(collection):
    return [
        (hit["name"], pytest.approx(hit["score"], abs=1e-5)) for hit in collection.search(jpeg(100), limit=99)
    ]


def saved(collection):
    """The sizes of the parts, once the worker has nothing left to save."""
    service = collection.site.service
    while saving.save_next_part(service):
        pass
    collection.site.sweep()
    with service.database.read() as connection:
        found = parts.of(connection, catalogue.find(connection, collection.name).generation_id)
    assert collection.site.files("indexes") == {part.token for part in found}
    return [part.images for part in found]


def loaded(collection):
    service = collection.site.service
    with service.database.read() as connection:
        return service.shelf.current(connection, catalogue.find(connection, collection.name))


def test_new_images_become_parts_that_merge_and_the_ranking_stays(kept, fresh):
    sizes = []
    for seed in range(20, 24):
        ok(kept.put(f"late{seed}", jpeg(seed)))
        before = ranking(kept)
        sizes.append(saved(kept))
        with in_process(fresh) as restarted:
            assert ranking(Collection(restarted, kept.name)) == before
    assert sizes == [[16, 1], [16, 2], [16, 2, 1], [16, 4]]


def test_images_that_keep_arriving_do_not_keep_the_saver_at_work(kept, monkeypatch):
    def meanwhile(*arguments, packed=saving.saved_parts.packed):
        ok(kept.put(f"later{len(built)}", jpeg(60 + len(built))))
        built.append(len(arguments[1]))
        return packed(*arguments)

    built = []
    kept.ingest(jpegs(range(20, 23)))
    monkeypatch.setattr(saving, "UNSAVED_CHANGES", 3)
    monkeypatch.setattr(saving.saved_parts, "packed", meanwhile)
    for _ in range(4):
        saving.save_next_part(kept.site.service)
    assert built == [3]
    assert kept.search(jpeg(60, quality=70))[0]["id"] == "later0"


def test_a_part_sheds_its_deleted_images_and_goes_with_the_last(kept):
    ids = list(kept.ids().values())
    for gone, left in (ids[:2], [16]), (ids[2:4], [12]), (ids[4:], []):
        for image_id in gone:
            ok(kept.delete(image_id))
        assert saved(kept) == left
    ok(kept.put("late", jpeg(50)))
    assert [hit["id"] for hit in kept.search(jpeg(50, quality=70))] == ["late"]


def test_a_reader_moves_onto_new_parts_by_itself_and_keeps_those_that_it_has(kept):
    ok(kept.put("late", jpeg(50)))
    before, [first] = ranking(kept), loaded(kept).opened
    saved(kept)
    eventually(lambda: len(loaded(kept).opened) == 2)
    assert loaded(kept).opened[0] is first
    assert not any(part.signatures for part in loaded(kept).snapshot.indexes["hsv"].parts)
    assert ranking(kept) == before


def test_an_idle_collection_leaves_memory(kept, monkeypatch):
    service, first = kept.site.service, loaded(kept)
    service.shelf.tend(service.database)
    assert loaded(kept) is first
    monkeypatch.setattr(shelf, "IDLE_SECONDS", -60)
    service.shelf.tend(service.database)
    assert loaded(kept) is not first


def test_a_builder_that_dies_keeps_others_off_until_its_lease_ends(kept, monkeypatch):
    def full(*_):
        raise DiskFull("No room.")

    service = kept.site.service
    ok(kept.put("late", jpeg(50)))
    with monkeypatch.context() as patch, pytest.raises(DiskFull):
        patch.setattr(saving.saved_parts, "packed", full)
        saving.save_next_part(service)
    assert not saving.save_next_part(service)
    with service.database.write() as connection:
        connection.execute(update(tables.parts).where(tables.parts.c.images == 0).values(leased_until=0))
    assert saved(kept) == [16, 1]
    with service.database.read() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.parts)) == 2


def test_a_collection_deleted_while_a_part_is_built_leaves_no_file(kept, monkeypatch):
    def meanwhile(*arguments, packed=saving.saved_parts.packed):
        ok(kept.http.delete(kept.url))
        kept.site.sweep()
        return packed(*arguments)

    ok(kept.put("late", jpeg(50)))
    monkeypatch.setattr(saving.saved_parts, "packed", meanwhile)
    saving.save_next_part(kept.site.service)
    assert not kept.site.files("indexes")


@pytest.mark.parametrize("harm", ["nothing", "deleted", "cut", "zeroed"])
def test_a_restart_ranks_as_before_whatever_became_of_the_saved_index(kept, fresh, harm, caplog):
    ok(kept.put("late", jpeg(50)))
    ok(kept.delete(kept.ids()["2.jpg"]))
    before = ranking(kept)
    [path] = (fresh.data / "indexes").iterdir()
    data = path.read_bytes()
    if harm == "deleted":
        shutil.rmtree(path.parent)
    elif harm != "nothing":
        half = len(data) // 2
        path.write_bytes(data[:half] + bytes(len(data) - half if harm == "zeroed" else 0))
    with in_process(fresh) as restarted:
        assert ranking(Collection(restarted, kept.name)) == before
        assert restarted.service.store.index(path.name)
    assert ("Rebuilt" in caplog.text) == (harm != "nothing")
