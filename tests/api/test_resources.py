"""Collections and images."""

import hashlib
import io
import json
from unittest.mock import ANY
from urllib.parse import quote, unquote

import pytest
from PIL import Image, ImageChops, ImageStat

from regionseek.services import keys
from tests.harness import Collection, in_process, names, ok, problem
from tests.pictures import jpeg, jpegs, saved, scene


def test_a_collection_is_created_listed_and_deleted(collection):
    http = collection.http
    reply = http.post("/collections", json={"name": collection.name, "profile": "classic"})
    assert (reply.status_code, reply.json()["images"], reply.json()["state"]) == (201, 0, "ready")
    assert reply.json() in ok(http.get("/collections"))["collections"]
    problem(http.post("/collections", json={"name": collection.name}), 409, "conflict")
    job = collection.ingest(jpegs([1]))
    assert http.delete(collection.url).status_code == 204
    problem(http.get(collection.url), 404, "unknown_collection")
    problem(http.get(f"/jobs/{job['id']}"), 404, "unknown_job")


def test_a_name_used_again_is_a_new_collection(collection):
    collection.ingest(jpegs([1, 2]))
    assert len(collection.search(jpeg(1))) == 2
    ok(collection.http.delete(collection.url))
    collection.ingest(jpegs([3]))
    assert names(collection.search(jpeg(1))) == ["3.jpg"]


@pytest.mark.parametrize("name", ["", "..", "a/b", "a b", "x" * 65, "a\n", "\0"])
def test_a_bad_collection_name_is_refused(site, name):
    assert "letters" in problem(site.http.post("/collections", json={"name": name}), 422)


def test_an_unknown_profile_lists_the_valid_ones(site):
    reply = site.http.post("/collections", json={"name": "a", "profile": "../classic"})
    assert "Choose from: classic" in problem(reply, 422, "unknown_choice")


def test_the_listing_is_paged_by_id(album):
    found, after = [], ""
    while after is not None:
        page = ok(album.http.get(f"{album.url}/images", params={"limit": 10, "after": after}))
        found, after = found + [image["id"] for image in page["images"]], page["next"]
    assert found == sorted(album.ids().values())
    assert len(found) == 30


def test_put_adds_and_then_replaces_keeping_what_is_not_given(collection):
    url = f"{collection.url}/images/007"
    added = collection.http.put(url, files={"image": ("a.jpg", jpeg(1))}, data={"metadata": '{"sku": 1}'})
    assert added.status_code == 201
    assert collection.search(jpeg(1))[0]["id"] == "007"
    replaced = collection.put("007", jpeg(2))
    assert replaced.status_code == 200
    assert replaced.json() == added.json() | {
        "sha256": hashlib.sha256(jpeg(2)).hexdigest(),
        "thumbnail_url": ANY,
    }
    assert collection.images() == [ok(collection.http.get(url))]
    assert collection.images()[0].items() <= replaced.json().items()


def test_a_bad_replacement_leaves_the_old_image(collection):
    ok(collection.put("a", jpeg(1)))
    before = collection.images()
    problem(collection.put("a", jpeg(2)[:700]), 422, "damaged_image")
    assert collection.images() == before


def test_patch_merges_metadata(collection):
    collection.ingest(jpegs([1]), metadata=json.dumps({"a": 1, "b": {"c": 2, "d": 3}}))
    url = f"{collection.url}/images/{collection.ids()['1.jpg']}"
    ok(collection.http.patch(url, json={"metadata": {"a": None, "b": {"c": None, "e": [4]}}}))
    assert collection.search(jpeg(1))[0]["metadata"] == {"b": {"d": 3, "e": [4]}}
    problem(collection.http.patch(url, json={"a": 1}), 422, "unknown_field")
    problem(collection.http.patch(url, json={"metadata": {"a": "x" * 70_000}}), 413)


def test_the_file_is_the_upload_and_the_thumbnail_a_small_jpeg(collection):
    name, data = 'a "b"\r\nX: <i>é😀.gif', saved(scene(1, (800, 400)), "PNG")
    image_id = "a b?#%é"
    url = f"{collection.url}/images/{quote(image_id)}"
    image = ok(collection.http.put(url, files={"image": (name, data)}))
    assert (image["id"], image["name"]) == (image_id, name)
    file = collection.http.get(f"{url}/file")
    assert (file.content, file.headers["content-type"]) == (data, "image/png")
    assert unquote(file.headers["content-disposition"]).endswith(name)
    thumbnail = collection.http.get(image["thumbnail_url"])
    assert Image.open(io.BytesIO(thumbnail.content), formats=["JPEG"]).size == (256, 128)
    unchanged = {"If-None-Match": thumbnail.headers["etag"]}
    assert collection.http.get(image["thumbnail_url"], headers=unchanged).status_code == 304
    ok(collection.put(quote(image_id), jpeg(2)))
    assert collection.http.get(f"{url}/thumbnail", headers=unchanged).status_code == 200


@pytest.mark.parametrize("image_id", ["nobody", "%00", "x" * 300])
def test_an_unknown_image_is_a_404(album, image_id):
    url = f"{album.url}/images/{image_id}"
    for reply in (album.http.get(url), album.http.delete(url), album.http.get(f"{url}/thumbnail")):
        problem(reply, 404, "unknown_image")


def test_collections_do_not_see_each_other(album):
    other = Collection(album.site)
    other.ingest(jpegs([1, 200]))
    assert sorted(names(other.search(jpeg(2)))) == ["1.jpg", "200.jpg"]
    ok(other.delete(other.ids()["1.jpg"]))
    assert album.search(jpeg(1))[0]["name"] == "1.jpg"


def test_routing_errors_and_typos_are_problems_too(album):
    problem(album.http.get("/nowhere"), 404, "not_found")
    problem(album.http.get("/search"), 405, "method_not_allowed")
    problem(album.http.post("/search", content=jpeg(1), headers={"content-type": "image/jpeg"}), 415)
    assert "limit" in problem(album.http.get(f"{album.url}/images?limt=3"), 422, "unknown_field")
    problem(album.http.delete(f"{album.url}?dry_run=true"), 422, "unknown_field")
    assert album.summary()["images"] == 30


def test_the_probes_and_the_docs_answer(site):
    assert ok(site.http.get("/health")) == ok(site.http.get("/ready")) == {"status": "ok"}
    assert "openapi.json" in site.http.get("/docs").text
    search = ok(site.http.get("/openapi.json"))["paths"]["/search"]["post"]
    assert "combmnz" in json.dumps(search["requestBody"])


def test_a_preview_is_a_jpeg_of_the_box_at_the_size_asked(collection):
    picture = scene(1, (800, 400))
    ok(collection.put("a", saved(picture, "TIFF")))
    stored = collection.http.get(
        f"{collection.url}/images/a/preview", params={"box": "100,0,400,200", "size": 100}
    )
    sent = collection.http.post(
        "/preview", files={"image": saved(picture, "TIFF")}, data={"box": "100,0,400,200", "size": 100}
    )
    assert stored.content == sent.content
    assert (sent.headers["x-image-width"], sent.headers["x-image-height"]) == ("800", "400")
    shown, expected = Image.open(io.BytesIO(sent.content)), picture.crop((100, 0, 500, 200)).resize((100, 50))
    assert max(ImageStat.Stat(ImageChops.difference(shown, expected)).mean) < 12


def test_an_images_regions_lie_inside_it(album):
    regions = ok(album.http.get(f"{album.url}/images/{album.ids()['1.jpg']}/regions"))["regions"]
    assert min(len(regions["segments"]), len(regions["keypoints"])) > 10
    assert all(
        b["x"] + b["width"] <= 160 and b["y"] + b["height"] <= 120 for each in regions.values() for b in each
    )


def test_cors_origins_and_a_path_prefix(fresh):
    behind = {"cors_origins": ("https://shop.example",), "path_prefix": "/pictures"}
    with in_process(fresh.model_copy(update=behind)) as site:
        site.http.headers["Authorization"] = (
            f"Bearer {keys.create(site.service.database, 'test', 'write', None, 99)[1]}"
        )
        image = ok(Collection(site).put("a", jpeg(1)))
        assert image["thumbnail_url"].startswith("/pictures/collections/")
        for url in (image["thumbnail_url"], image["thumbnail_url"].removeprefix("/pictures")):
            assert site.http.get(url).status_code == 200
        for origin, allowed in [("https://shop.example", True), ("https://other.example", False)]:
            reply = site.http.options(
                "/search", headers={"Origin": origin, "Access-Control-Request-Method": "POST"}
            )
            assert ("access-control-allow-origin" in reply.headers) == allowed
