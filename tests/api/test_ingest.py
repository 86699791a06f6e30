import io
import json
import tarfile

import pytest

from regionseek.services.holding import Holding
from tests.harness import Collection, in_process, names, ok, problem
from tests.pictures import jpeg, jpegs, saved, scene, tarred, zipped


def counts(job):
    return job["state"], job["total"], job["indexed"], job["failed"], job["skipped"]


def codes(collection, job):
    return {name: item["error"] and item["error"]["code"] for name, item in collection.items(job).items()}


def test_a_job_is_queued_and_then_done_and_its_images_are_searchable_before_any_refit(collection):
    reply = collection.post(jpegs(range(3)))
    assert (reply.status_code, counts(reply.json())) == (202, ("queued", 3, 0, 0, 0))
    assert collection.summary()["state"] == "ingesting"
    collection.site.work()
    assert counts(ok(collection.http.get(reply.headers["location"]))) == ("done", 3, 3, 0, 0)
    assert collection.search(jpeg(2, quality=60))[0]["name"] == "2.jpg"
    assert {
        name: item["image_id"] for name, item in collection.items(reply.json()).items()
    } == collection.ids()


def test_each_bad_file_fails_alone_with_its_reason(fresh):
    files = {"empty.jpg": b"", "short.jpg": jpeg(1)[:900], "text.jpg": b"hello", "good.png": jpeg(2)}
    files |= {"wide.jpg": saved(scene(3, (400, 300))), "heavy.bmp": saved(scene(4), "BMP")}
    with in_process(fresh.model_copy(update={"max_pixels": 100_000, "max_file_bytes": 50_000})) as site:
        collection = Collection(site)
        job = collection.ingest(files)
        assert counts(job) == ("done", 6, 1, 5, 0)
        assert codes(collection, job) == {
            "empty.jpg": "empty_file",
            "short.jpg": "damaged_image",
            "text.jpg": "not_an_image",
            "good.png": None,
            "wide.jpg": "too_many_pixels",
            "heavy.bmp": "too_large",
        }


def test_a_job_fails_only_if_every_file_does(collection):
    assert counts(collection.ingest({"a.jpg": b"?"})) == ("failed", 1, 0, 1, 0)
    assert collection.summary()["state"] == "ready"


def test_an_image_is_its_name_and_its_bytes(alone):
    collection = Collection(alone)
    files = [
        ("IMG_0001.jpg", jpeg(1)),
        ("IMG_0001.jpg", jpeg(1)),
        ("IMG_0001.jpg", jpeg(2)),
        ("b.jpg", jpeg(1)),
    ]
    assert counts(collection.ingest(files)) == ("done", 4, 3, 0, 1)
    assert counts(collection.ingest(files)) == ("done", 4, 0, 0, 4)
    assert sorted(names(collection.images())) == ["IMG_0001.jpg", "IMG_0001.jpg", "b.jpg"]
    assert len(alone.files("blobs")) == 2


@pytest.mark.parametrize(
    "pack", [zipped, tarred, lambda files: tarred(files, "w"), lambda f: tarred(f, "w:xz")]
)
def test_an_archive_gives_its_pictures_and_skips_the_rest(collection, pack):
    pictures = {"夏/海.jpg": jpeg(1), "../up.jpg": jpeg(2), "no-suffix": jpeg(3)}
    others = {"notes.txt": b"hello", "__MACOSX/._a.jpg": b"\0", "@eaDir/a.jpg/SYNO.jpg": jpeg(4)}
    job = collection.ingest(
        {"upload": pack(pictures | others | {"broken.jpg": b"?", "in.zip": zipped(pictures)})}
    )
    assert collection.ids().keys() == pictures.keys()
    assert codes(collection, job) == {
        **dict.fromkeys(pictures),
        **dict.fromkeys(others, "not_a_picture"),
        "broken.jpg": "not_an_image",
        "in.zip": "bad_archive",
    }


def test_a_zip_keeps_utf8_names_that_lack_their_flag(collection):
    name = "größe-写真.jpg".encode()
    collection.ingest({"a.zip": zipped({"x" * len(name): jpeg(1)}).replace(b"x" * len(name), name)})
    assert names(collection.images()) == [name.decode()]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_that_is_cut_short_fails_alone(collection, pack):
    archive = pack(jpegs(range(4)))
    job = collection.ingest({"cut": archive[: len(archive) // 2], "good.jpg": jpeg(9)})
    assert codes(collection, job)["cut"] == "bad_archive"
    assert "good.jpg" in collection.ids()


def test_an_upload_over_a_limit_is_refused_whole(fresh):
    with in_process(fresh.model_copy(update={"max_files": 3, "max_upload_bytes": 1_000_000})) as site:
        collection = Collection(site)
        assert "MAX_FILES" in problem(collection.post(jpegs(range(4))), 413, "too_large")
        assert "MAX_UPLOAD_BYTES" in problem(
            collection.post({"a.zip": zipped({"a.bmp": bytes(2_000_000)})}), 413
        )
        assert ok(site.http.get("/collections")) == {"collections": []}


def test_files_are_counted_before_any_is_stored(fresh, monkeypatch):
    monkeypatch.delattr(Holding, "put")
    with in_process(fresh.model_copy(update={"max_files": 5})) as site:
        two, many = jpegs([1, 2]), dict.fromkeys(map(str, range(200)), b"")
        for files in (
            jpegs(range(6)),
            many,
            {"a": tarred(jpegs(range(6)))},
            {"a": zipped(two), "b": tarred(two)},
        ):
            assert "MAX_FILES" in problem(Collection(site).post(files), 413)


def test_a_link_in_a_tar_is_not_dropped_in_silence(collection):
    data = io.BytesIO(tarred(jpegs([1]), "w"))
    with tarfile.open(fileobj=data, mode="a") as archive:
        for name, kind in {
            "hard.jpg": tarfile.LNKTYPE,
            "soft.jpg": tarfile.SYMTYPE,
            "new": tarfile.SYMTYPE,
        }.items():
            link = tarfile.TarInfo(name)
            link.type, link.linkname = kind, "1.jpg"
            archive.addfile(link)
    assert codes(collection, collection.ingest({"a.tar": data.getvalue()})) == {
        "1.jpg": None,
        "hard.jpg": "bad_archive",
        "soft.jpg": "bad_archive",
        "new": "not_a_picture",
    }


def test_more_than_a_thousand_files_fit_in_a_request_and_their_items_are_paged(alone):
    job_id = Collection(alone).send({f"{n}.jpg": b"?" for n in range(1200)})
    first = ok(alone.http.get(f"/jobs/{job_id}/items"))
    second = ok(alone.http.get(f"/jobs/{job_id}/items", params={"after": first["next"]}))
    assert names(first["items"] + second["items"]) == [f"{n}.jpg" for n in range(1200)]
    assert second["next"] is None


def test_metadata_goes_to_every_file_or_by_name(collection):
    collection.ingest(jpegs([1, 2]), metadata=json.dumps({"shelf": "B4"}))
    collection.ingest(jpegs([3, 4]), metadata=json.dumps({"3.jpg": {"sku": "007"}}))
    assert {hit["name"]: hit["metadata"] for hit in collection.search(jpeg(1))} == {
        "1.jpg": {"shelf": "B4"},
        "2.jpg": {"shelf": "B4"},
        "3.jpg": {"sku": "007"},
        "4.jpg": {},
    }


def test_nested_metadata_that_names_no_file_is_for_every_file(collection):
    collection.ingest(jpegs([1, 2]), metadata='{"size": {"width": 3}}', manifest="file,sku\n1.jpg,7")
    assert {image["name"]: image["metadata"] for image in collection.images()} == {
        "1.jpg": {"size": {"width": 3}, "sku": "7"},
        "2.jpg": {"size": {"width": 3}},
    }


@pytest.mark.parametrize(
    "metadata",
    [
        "{",
        "3",
        '{"a": NaN}',
        '{"a": 1e999}',
        '{"a": "\\u0000"}',
        '{"a": "\\ud800"}',
        '{"2.jpg": {}}',
        '{"1": {}}',
    ],
)
def test_bad_metadata_refuses_the_upload(collection, metadata):
    problem(collection.post(jpegs([1]), metadata=metadata), 422)
    problem(collection.http.get(collection.url), 404)


def test_a_body_that_is_cut_short_queues_nothing(collection):
    request = collection.http.build_request(
        "POST",
        "/ingest",
        data={"collection": collection.name},
        files=[("files", f) for f in jpegs([1, 2]).items()],
    )
    kind = {"content-type": request.headers["content-type"]}
    assert "boundary" in problem(
        collection.http.post("/ingest", content=request.read()[:-200], headers=kind), 422
    )
    problem(collection.http.get(collection.url), 404)


def test_wait_answers_when_the_job_ends(server):
    reply = server.http.post("/ingest?wait=true", files=[("files", file) for file in jpegs(range(3)).items()])
    assert counts(ok(reply)) == ("done", 3, 3, 0, 0)
    assert Collection(server, "default").search(jpeg(1))[0]["name"] == "1.jpg"
