"""Manifests, replacing, sources, pages, and folders that are indexed in place."""

import hashlib
import io
import json
import os

import pytest
from PIL import Image

from regionseek.services.working import work_on_queue
from regionseek.storage import jobs
from tests.harness import Collection, in_process, names, ok, problem
from tests.pictures import jpeg, jpegs, saved, scene


def states(collection, job):
    return {
        name: item["error"]["code"] if item["error"] else item["state"]
        for name, item in collection.items(job).items()
    }


def tiff(*seeds, **options):
    first, *rest = (scene(seed) for seed in seeds)
    return saved(first, "TIFF", save_all=True, append_images=rest, **options)


def test_a_manifest_gives_ids_and_metadata_and_names_what_is_missing(collection):
    manifest = "File,ID,note\n1.jpg,007,=cmd()\n2.jpg,,\n9.jpg,009,\n"
    parts = [("files", file) for file in jpegs([1, 2]).items()] + [("manifest", ("m.csv", manifest.encode()))]
    job = ok(
        collection.http.post(
            "/ingest", data={"collection": collection.name, "metadata": '{"a": 1}'}, files=parts
        )
    )
    collection.site.settle()
    assert states(collection, job) == {"1.jpg": "indexed", "2.jpg": "indexed", "9.jpg": "missing_file"}
    assert collection.ids()["1.jpg"] == "007"
    assert {i["name"]: i["metadata"] for i in collection.images()} == {
        "1.jpg": {"a": 1, "note": "=cmd()"},
        "2.jpg": {"a": 1},
    }


def test_an_id_with_other_bytes_fails_unless_replace_is_asked(collection):
    collection.ingest({"a.jpg": jpeg(1)}, manifest='[{"file": "a.jpg", "id": "x", "price": 3}]')
    again = {"files": {"b.jpg": jpeg(2)}, "manifest": "file,id\nb.jpg,x"}
    assert states(collection, collection.ingest(**again)) == {"b.jpg": "id_taken"}
    assert names(collection.images()) == ["a.jpg"]
    assert states(collection, collection.ingest(**again, replace=True)) == {"b.jpg": "indexed"}
    [image] = collection.images()
    assert (image["id"], image["name"], image["metadata"]) == ("x", "b.jpg", {"price": 3})


def test_a_sources_changed_file_replaces_the_old_one_and_keeps_id_and_metadata(collection):
    collection.ingest({"a.jpg": jpeg(1), "b.jpg": jpeg(2)}, source="nas", metadata='{"box": 7}')
    before = collection.ids()
    job = collection.ingest(
        {"a.jpg": jpeg(3), "b.jpg": jpeg(2)}, source="nas", replace=True, manifest="file,v\na.jpg,2"
    )
    assert states(collection, job) == {"a.jpg": "indexed", "b.jpg": "already_indexed"}
    assert collection.ids() == before
    best = collection.search(jpeg(3))[0]
    assert (best["id"], best["metadata"], best["copy"]) == (before["a.jpg"], {"box": 7, "v": "2"}, True)
    assert collection.ingest({"a.jpg": jpeg(1)})["indexed"] == 1, (
        "the old bytes are a picture of their own again"
    )


def test_sources_never_share_an_image_that_one_could_prune(collection):
    collection.ingest({"a.jpg": jpeg(1)})
    for source in ("nas", "laptop"):
        collection.ingest({"a.jpg": jpeg(1)}, source=source, replace=True)
    assert [len(collection.images(source=source)) for source in ("nas", "laptop")] == [1, 1]
    assert len(collection.images()) == 2


def test_of_two_queued_versions_the_newer_wins(collection):
    older = collection.send({"a.jpg": jpeg(1)}, source="nas", replace=True)
    collection.ingest({"a.jpg": jpeg(2)}, source="nas", replace=True)
    assert states(collection, {"id": older}) == {"a.jpg": "superseded"}
    assert [image["sha256"] for image in collection.images()] == [hashlib.sha256(jpeg(2)).hexdigest()]


def test_a_delete_withdraws_the_images_next_version(collection):
    collection.ingest({"a.jpg": jpeg(1)}, source="nas")
    collection.send({"a.jpg": jpeg(2)}, source="nas", replace=True)
    ok(collection.delete(collection.ids()["a.jpg"]))
    collection.site.settle()
    assert collection.images() == []


def test_a_delete_spares_the_files_other_pages_and_another_picture_of_its_name(alone):
    collection = Collection(alone)
    collection.send({"book.tif": tiff(1, 2)}, source="nas")
    work_on_queue(alone.service, alone.crew)
    collection.send({"book.tif": tiff(3)}, source="nas")
    ok(collection.delete(collection.ids()["book.tif"]))
    alone.settle()
    assert sorted(image["page"] for image in collection.images()) == [1, 2]


def test_a_refused_put_creates_no_collection(collection):
    problem(collection.put("a", b"text"), 422, "not_an_image")
    problem(collection.http.get(collection.url), 404)


def test_a_job_keeps_no_metadata_of_what_it_has_indexed_or_skipped(collection):
    job = collection.ingest([("a.jpg", jpeg(1))] * 2 + [("._a.jpg", b"?")], metadata='{"patient": "Jo"}')
    with collection.site.service.database.read() as connection:
        items = jobs.items_after(connection, job["id"], None, 0, 10).values()
    assert [item.metadata for item in items] == [None] * 3


def test_each_page_of_a_tiff_is_an_image_and_a_shorter_version_drops_the_rest(collection):
    job = collection.ingest({"book.tif": tiff(1, 2, 3)}, source="nas", metadata='{"year": 1901}')
    assert (job["total"], job["indexed"]) == (3, 3)
    best = collection.search(jpeg(3))[0]
    assert (best["name"], best["page"], best["metadata"]) == ("book.tif", 3, {"year": 1901})
    assert collection.search(tiff(9, 2), page=2)[0]["page"] == 2
    collection.ingest({"book.tif": tiff(4, 5, big_tiff=True)}, source="nas", replace=True)
    assert sorted((i["page"], i["metadata"]["year"]) for i in collection.images()) == [(1, 1901), (2, 1901)]
    assert collection.search(jpeg(5))[0]["page"] == 2
    assert "pages" in problem(collection.put("one", tiff(1, 2)), 422)


def test_a_job_is_cancelled_and_then_retried(collection):
    job_id = collection.send(jpegs([1, 2]) | {"bad.jpg": b"?"})
    assert ok(collection.http.post(f"/jobs/{job_id}/cancel"))["state"] == "cancelled"
    collection.site.settle()
    collection.site.sweep()
    assert (collection.images(), collection.job(job_id)["cancelled"]) == ([], 3)
    for _ in range(2):
        assert not ok(collection.http.post(f"/jobs/{job_id}/retry"))["failed"]
        collection.site.settle()
        [job] = ok(collection.http.get(f"{collection.url}/jobs"))["jobs"]
        assert (job["state"], job["indexed"], job["failed"], job["cancelled"]) == ("done", 2, 1, 0)


@pytest.fixture
def nas(tmp_path):
    root = tmp_path / "nas"
    for name, data in {
        "1.jpg": jpeg(1),
        "é/2": jpeg(2),
        "raw/3.jpg": jpeg(3),
        "@eaDir/1.jpg": jpeg(4),
        "a.txt": b"?",
    }.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


@pytest.fixture
def archive(fresh, nas):
    with in_process(fresh.model_copy(update={"folders": (nas,)})) as site:
        yield Collection(site)


def test_a_folder_is_indexed_in_place_with_no_copy(archive, nas):
    (nas / os.fsdecode(b"caf\xe9.jpg")).write_bytes(jpeg(5))
    job = archive.ingest({}, folder=str(nas), exclude="raw")
    assert states(archive, job) == {
        **dict.fromkeys(["1.jpg", "é/2", "caf%E9.jpg"], "indexed"),
        **dict.fromkeys(["@eaDir", "a.txt"], "not_a_picture"),
        "raw": "excluded",
    }
    assert archive.site.files("blobs") == set()
    assert archive.http.get(f"{archive.url}/images/{archive.ids()['é/2']}/file").content == jpeg(2)
    assert {(image["source"], image["in_place"]) for image in archive.images()} == {(str(nas), True)}
    (nas / "1.jpg").write_bytes(jpeg(6))
    again = archive.job(archive.send({}, folder=str(nas), exclude="raw", replace=True))
    assert again["total"] - again["skipped"] == 1, "unchanged files are not even queued"
    archive.site.settle()
    assert (archive.search(jpeg(6))[0]["name"], len(archive.images())) == ("1.jpg", 3)


def test_a_delete_spares_a_queued_namesake_of_another_source(archive, nas):
    archive.ingest({"1.jpg": jpeg(8)})
    job_id = archive.send({}, folder=str(nas))
    ok(archive.delete(archive.ids()["1.jpg"]))
    archive.site.settle()
    assert states(archive, {"id": job_id})["1.jpg"] == "indexed"


def test_the_row_of_an_excluded_file_neither_fails_nor_labels_a_namesake(archive, nas):
    rows = "file,sku\nraw/1.jpg,1\nraw/3.jpg,3\né/2,2"
    assert not archive.ingest({}, folder=str(nas), exclude="raw", manifest=rows)["failed"]
    assert {i["name"]: i["metadata"] for i in archive.images()} == {"1.jpg": {}, "é/2": {"sku": "2"}}


def test_searches_answer_when_a_file_in_place_changes_or_vanishes(archive, nas):
    archive.ingest({}, folder=str(nas))
    (nas / "1.jpg").write_bytes(jpeg(9))
    (nas / "é/2").unlink()
    for name in ("1.jpg", "é/2"):
        url = f"{archive.url}/images/{archive.ids()[name]}"
        assert archive.search(image_id=archive.ids()[name], box="10,10,90,90")[0]["name"] == name
        assert Image.open(io.BytesIO(archive.http.get(f"{url}/preview?box=0,0,80,30").content)).size == (
            80,
            30,
        )
        problem(archive.http.get(f"{url}/file"), 404, "missing_original")


def test_no_delete_or_sweep_touches_a_file_in_place(archive, nas):
    def listing():
        return {
            path: (path.stat().st_ctime_ns, path.is_file() and path.read_bytes()) for path in nas.rglob("*")
        }

    before = listing()
    archive.ingest({"twin.jpg": jpeg(1)}, folder=str(nas))
    ok(archive.put(archive.ids()["é/2"], jpeg(7)))
    ok(archive.delete(archive.ids()["1.jpg"]))
    ok(archive.http.delete(archive.url))
    archive.site.sweep()
    assert listing() == before


def test_only_listed_folders_are_read(archive, nas, tmp_path):
    (tmp_path / "secret.jpg").write_bytes(jpeg(8))
    (nas / "link.jpg").symlink_to(tmp_path / "secret.jpg")
    (nas / "loop").symlink_to(nas)
    for folder in (tmp_path, nas / "..", f"{nas}-other"):
        problem(archive.post({}, folder=str(folder)), 422, "unlisted_folder")
    assert "mounted" in problem(archive.post({}, folder=str(nas / "gone")), 422)
    job = archive.ingest({}, folder=str(nas), urls=(tmp_path / "secret.jpg").as_uri())
    assert sorted(set(states(archive, job).values())) == [
        "bad_url",
        "indexed",
        "not_a_picture",
        "unlisted_folder",
    ]
    assert sorted(archive.ids()) == ["1.jpg", "raw/3.jpg", "é/2"]


def test_a_linked_folder_outside_the_list_does_not_even_show_its_names(archive, nas, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "salaries.txt").touch()
    (nas / "out").symlink_to(tmp_path / "private")
    assert "salaries" not in json.dumps(archive.items(archive.ingest({}, folder=str(nas))))
