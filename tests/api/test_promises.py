"""What docs/api.md promises of every search."""

import json

import pytest
from PIL import Image

from tests.harness import Collection, names, ok, problem
from tests.pictures import jpeg, jpegs, saved, scene


@pytest.mark.parametrize("box", [{}, {"box": "20,10,90,80"}])
def test_a_search_by_id_and_one_by_the_same_file_rank_alike(album, box):
    by_id = album.search(image_id=album.ids()["7.jpg"], **box)
    assert by_id == album.search(jpeg(7), **box)
    assert by_id[0]["name"] == "7.jpg"


def test_the_same_pixels_in_other_bytes_rank_as_the_stored_image_does(album):
    by_id = album.search(image_id=album.ids()["7.jpg"])
    assert names(album.search(jpeg(7) + b"trailing bytes")) == names(by_id)


def test_an_indexed_file_finds_itself_before_look_alikes_that_no_system_can_tell_from_it(collection):
    blanks = {f"{n}.png": saved(Image.new("RGB", (40 + n, 40), "white"), "PNG") for n in range(6)}
    collection.ingest(blanks)
    for name, data in blanks.items():
        assert collection.search(data)[0]["name"] == name


def test_ties_break_by_id(collection):
    for image_id in ["m", "B", "z", "a", "é"]:
        ok(collection.put(image_id, jpeg(1)))
    collection.ingest(jpegs(range(2, 6)))
    for query in (jpeg(1), jpeg(1, quality=70)):
        hits = collection.search(query, limit=5)
        assert len({hit["score"] for hit in hits}) == 1
        assert [hit["id"] for hit in hits] == ["B", "a", "m", "z", "é"]
        assert [hit["id"] for hit in collection.search(query, offset=1, limit=2)] == ["a", "m"]


@pytest.mark.parametrize("size", [1, 7, 30])
def test_pages_cut_one_fixed_ranking(album, size):
    whole = album.search(jpeg(100), limit=30)
    pages = [album.search(jpeg(100), limit=size, offset=offset) for offset in range(0, 35, size)]
    assert [hit for page in pages for hit in page] == whole
    assert len(set(names(whole))) == 30


def test_images_that_no_system_scored_follow_by_id(album):
    blank = saved(Image.new("RGB", (64, 64), "grey"))
    hits = album.search(blank, systems="keypoints", limit=10_000)
    assert [hit["id"] for hit in hits] == sorted(album.ids().values())
    assert {(hit["score"], hit["box"]) for hit in hits} == {(None, None)}
    assert album.search(blank, systems="keypoints", limit=4, offset=10) == hits[10:14]


def test_a_system_with_nothing_to_say_abstains_and_the_others_answer(album):
    hits = album.search(saved(Image.new("RGB", (64, 64), "grey")), explain=True)
    assert hits[0]["score"] > 0
    assert hits[0]["explain"]
    assert not any("keypoints" in hit["explain"] for hit in hits)


def test_a_deleted_or_replaced_image_is_never_returned(collection):
    collection.ingest(jpegs(range(5)))
    ids = collection.ids()
    assert collection.search(jpeg(0))[0]["id"] == ids["0.jpg"]
    ok(collection.delete(ids["0.jpg"]))
    assert sorted(names(collection.search(jpeg(0)))) == ["1.jpg", "2.jpg", "3.jpg", "4.jpg"]
    ok(collection.put(ids["1.jpg"], saved(scene(9, (200, 100)))))
    hits = {hit["id"]: hit for hit in collection.search(jpeg(1))}
    assert len(hits) == 4
    assert hits[ids["1.jpg"]]["width"] == 200


def test_a_box_partly_outside_is_clipped(album):
    query = jpeg(3, quality=80)
    assert album.search(query, box="100,-20,500,90") == album.search(query, box="100,0,60,70")


@pytest.mark.parametrize("box", ["160,0,10,10", "-10,-10,10,10", "5,5,0,10", "50,50,-10,-10"])
def test_a_box_with_no_area_inside_is_refused(album, box):
    assert "160 x 120" in problem(album.ask(jpeg(100), box=box), 422, "bad_box")
    assert "160 x 120" in problem(album.ask(image_id=album.ids()["1.jpg"], box=box), 422, "bad_box")


def test_a_query_image_is_never_stored(alone):
    collection = Collection(alone)
    collection.ingest(jpegs(range(3)), metadata=json.dumps({"shelf": 1}))
    before = alone.files("blobs")
    collection.search(jpeg(50))
    assert alone.files("blobs") == before
    assert len(before) == collection.summary()["images"] == 3
