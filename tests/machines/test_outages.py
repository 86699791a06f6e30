"""A store or a folder that is away costs time, and never an image."""

import pytest

from regionseek.errors import Unavailable
from regionseek.services import working
from regionseek.services.care.check import check, repair
from tests.harness import Collection, in_process, ok, problem
from tests.machines.relay import DOWN, refusal
from tests.pictures import jpeg, jpegs


@pytest.fixture(autouse=True)
def no_pause_before_a_retry(monkeypatch):
    monkeypatch.setattr(working, "RETRY_SECONDS", 0)


@pytest.mark.parametrize("answer", [DOWN, refusal(404, "NoSuchBucket")], ids=["down", "no bucket"])
def test_without_the_store_callers_get_a_503_and_jobs_wait(s3, shop, answer):
    collection, before = shop.collection, shop.rankings()
    job_id, file = collection.send(jpegs([30])), f"{collection.url}/images/{collection.ids()['2.jpg']}/file"
    s3.refusal = answer
    for reply in (
        collection.http.get("/ready"),
        collection.http.get(file),
        collection.put("new", jpeg(31)),
        collection.post(jpegs([32])),
    ):
        problem(reply, 503, "store_unavailable")
    with pytest.raises(Unavailable):
        shop.site.work()
    with pytest.raises(Unavailable):
        repair(shop.service)
    job = collection.job(job_id)
    assert (job["failed"], "store" in job["obstacle"], shop.rankings()) == (0, True, before)
    s3.refusal = None
    shop.site.settle()
    ok(collection.http.get("/ready"))
    assert (collection.job(job_id)["indexed"], collection.http.get(file).content) == (1, jpeg(2))
    assert (len(collection.images()), check(shop.service).faults) == (9, [])


def test_a_delete_that_the_store_refuses_is_done_later(s3, shop):
    ok(shop.collection.delete(shop.collection.ids()["2.jpg"]))
    s3.refusal, s3.refused = refusal(403, "AccessDenied"), b"POST"
    with pytest.raises(Unavailable, match="AccessDenied"):
        shop.site.sweep()
    s3.refusal = None
    shop.site.sweep()
    assert (len(shop.service.store.listed("blobs")), check(shop.service).faults) == (5, [])


def test_a_worker_that_lacks_a_folder_leaves_its_files_to_another(shop, tmp_path):
    (shop.photos / "22.jpg").write_bytes(jpeg(22))
    job_id = ok(shop.collection.post({}, folder=str(shop.photos)))["id"]

    def is_put_off(settings):
        with in_process(settings) as other, pytest.raises(Unavailable):
            other.work()
        return "REGIONSEEK_FOLDERS" in shop.collection.job(job_id)["obstacle"]

    assert is_put_off(shop.service.settings.model_copy(update={"folders": ()}))
    unmounted = shop.photos.rename(tmp_path / "unmounted")
    shop.photos.mkdir()
    assert is_put_off(shop.service.settings)
    unmounted.replace(shop.photos)
    shop.site.work()
    assert [shop.collection.job(job_id)[count] for count in ("indexed", "failed")] == [1, 0]


def test_a_machine_keeps_nothing_of_its_own(alone):
    ok(Collection(alone).put("a", jpeg(1)))
    assert list(alone.service.settings.data.iterdir()) == []
