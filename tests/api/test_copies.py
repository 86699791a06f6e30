"""Verification, copies and confidence, and the calls that rest on them."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image, ImageOps
from skimage import data

from tests.direct import SMALL
from tests.harness import Collection, in_process, names, ok, problem
from tests.pictures import jpeg, jpegs, saved

PHOTOS = {
    name: Image.fromarray(getattr(data, name)()) for name in ("astronaut", "coffee", "chelsea", "rocket")
}
COFFEE = PHOTOS["coffee"]


@pytest.fixture(scope="module")
def photos(site):
    photos = Collection(site)
    edits = {
        "=cropped": COFFEE.crop((60, 30, 560, 380)),
        "mirrored": ImageOps.mirror(COFFEE).resize((450, 300)),
    }
    files = {name: saved(picture) for name, picture in (PHOTOS | edits).items()}
    photos.ingest(jpegs(range(10)) | files | {"same bytes": files["rocket"]})
    return photos


def test_match_copy_returns_the_copies_and_nothing_else(photos):
    query = saved(COFFEE.convert("L"), quality=60)
    copies = photos.search(query, match="copy")
    assert sorted(names(copies)) == ["=cropped", "coffee", "mirrored"]
    assert [hit for hit in photos.search(query) if hit["copy"]] == copies
    assert photos.search(jpeg(500), match="copy") == []


def test_a_verified_hit_carries_its_inliers_and_its_quadrilateral(photos):
    [hit] = [hit for hit in photos.search(saved(COFFEE.crop((100, 50, 500, 350)))) if hit["name"] == "coffee"]
    assert hit["inliers"] > 20
    corners = [coordinate for point in hit["quadrilateral"] for coordinate in point.values()]
    assert corners == pytest.approx([100, 50, 500, 50, 500, 350, 100, 350], abs=6)


def test_min_confidence_cuts_the_same_ranking(photos):
    hits = photos.search(saved(COFFEE, quality=50), limit=99)
    assert all(0 <= hit["confidence"] <= 1 for hit in hits)
    sure = photos.search(saved(COFFEE, quality=50), min_confidence=0.9)
    assert sure == [hit for hit in hits if hit["confidence"] >= 0.9]
    assert 3 <= len(sure) < len(hits)


def test_a_profile_without_text_says_so(photos):
    assert "standard" in problem(photos.ask(text="a cup"), 422, "no_text_search")
    assert photos.summary()["text"] is False


def test_compare_tells_a_copy_and_finds_a_box(site):
    def compare(image, other, **fields):
        return site.http.post("/compare", files={"image": saved(image), "other": saved(other)}, data=fields)

    assert ok(compare(COFFEE, COFFEE.resize((300, 200))))["copy"]
    assert not any(ok(compare(COFFEE, PHOTOS["chelsea"])).values())
    found = ok(compare(COFFEE, COFFEE.resize((1200, 800)), box="150,20,300,300"))
    assert list(found["box"].values()) == pytest.approx([300, 40, 600, 600], abs=15)
    problem(compare(COFFEE, COFFEE, box="900,0,5,5"), 422, "bad_box")


def test_of_two_equal_uploads_at_once_one_at_least_finds_the_other(collection):
    def put(image_id):
        return ok(collection.put(image_id, saved(PHOTOS[image_id[1:]].copy()), search=True, match="copy"))[
            "matches"
        ]

    with ThreadPoolExecutor(2) as threads:
        for name in PHOTOS:
            first, second = threads.map(put, [f"a{name}", f"b{name}"])
            assert first or second
            assert {hit["id"] for hit in first} <= {f"b{name}"}
            assert {hit["id"] for hit in second} <= {f"a{name}"}


def test_a_batch_answers_each_query_as_search_does(photos):
    shared = {"collection": photos.name, "limit": 3}
    files = [("images", jpeg(1, 70)), ("images", b"?"), ("images", jpeg(2, 70))]
    first, bad, second = ok(photos.http.post("/search/batch", data=shared, files=files))["searches"]
    assert [first["results"], second["results"]] == [photos.search(jpeg(n, 70), limit=3) for n in (1, 2)]
    assert bad["error"]["code"] == "not_an_image"
    query = {"image_id": photos.ids()["coffee"], "box": "0,0,300,300", "limit": 2}
    [only] = ok(photos.http.post("/search/batch", json=shared | {"queries": [query]}))["searches"]
    assert only["results"] == photos.search(**query)


def test_duplicates_are_found_though_the_keypoints_weigh_nothing(fresh, tmp_path):
    profile = (SMALL["profiles"] / "small.toml").read_text()
    (tmp_path / "mute.toml").write_text(
        profile.replace("[systems.keypoints]", "[systems.keypoints]\nweight = 0")
    )
    with in_process(fresh.model_copy(update={"profile": "mute", "profiles": tmp_path})) as site:
        collection = Collection(site)
        collection.ingest(jpegs([1, 2]) | {"worn.jpg": jpeg(1, 60)})
        job = ok(site.http.post(f"{collection.url}/duplicates"))
        site.settle()
        [group] = ok(site.http.get(f"/jobs/{job['id']}/duplicates"))["groups"]
        assert sorted(names(group)) == ["1.jpg", "worn.jpg"]


def test_the_duplicates_job_groups_copies_and_exports_them_as_text(photos):
    job = ok(photos.http.post(f"{photos.url}/duplicates"))
    assert photos.summary()["state"] == "ready"
    photos.site.settle()
    assert (photos.job(job["id"])["state"], job["total"]) == ("done", 17)
    coffees, rockets = map(names, ok(photos.http.get(f"/jobs/{job['id']}/duplicates"))["groups"])
    assert (coffees, sorted(rockets)) == (["coffee", "=cropped", "mirrored"], ["rocket", "same bytes"])
    table = photos.http.get(f"/jobs/{job['id']}/duplicates.csv").content.decode("utf-8-sig")
    rows = [(row["group"], row["name"]) for row in csv.DictReader(io.StringIO(table))]
    assert rows[:3] == [("1", "coffee"), ("1", "'=cropped"), ("1", "mirrored")]
