import json
import re
import time
from contextlib import contextmanager

import pytest

from regionseek.api import signing
from regionseek.services import keys
from tests.harness import Collection, Server, in_process, ok, problem
from tests.pictures import jpeg, jpegs

PUBLIC = {"/health", "/ready"}
# Spelled out here, so that a change to the service's own table cannot weaken the test with it.
READING_POSTS = {"/search", "/search/batch", "/classify", "/compare", "/preview"}
ADMIN = {"create_collection", "delete_collection", "refit_collection", "tune_collection", "clear_tuning"}
ABOUT_NO_COLLECTION = {"compare_pictures", "preview_upload", "list_collections"}


@pytest.fixture(autouse=True)
def no_cache(monkeypatch):
    monkeypatch.setattr(keys, "CACHE_SECONDS", 0)


def key(site, role, collections=None, rate=10_000):
    return {
        "Authorization": f"Bearer {keys.create(site.service.database, 'test', role, collections, rate)[1]}"
    }


@contextmanager
def as_caller(site, headers):
    site.http.headers.update(headers)
    yield
    del site.http.headers["Authorization"]


def test_every_route_refuses_no_key_a_weaker_key_and_another_collections_key(alone):
    collection = Collection(alone, "ours")
    job = collection.ingest(jpegs([1]))
    values = {"name": "ours", "image_id": collection.ids()["1.jpg"], "job_id": job["id"]}
    asked = {"collection": "ours", "image_id": values["image_id"]}
    bodies = {
        "create_collection": {"name": "ours"},
        "ingest_files": {"collection": "ours", "urls": ["not a url"]},
        "search_images": asked,
        "search_batch": {"collection": "theirs", "queries": [asked]},
        "classify_picture": asked | {"field": "label"},
    }
    searcher, writer, stranger = key(alone, "search"), key(alone, "write"), key(alone, "admin", ["theirs"])
    paths = ok(alone.http.get("/openapi.json"))["paths"]
    routes = [
        (path, method, each["operationId"])
        for path in paths.keys() - PUBLIC
        for method, each in paths[path].items()
    ]
    assert len(routes) > 25
    for path, method, name in routes:

        def status(headers, path=path, method=method, name=name):
            return alone.http.request(
                method, path.format(**values), headers=headers, json=bodies.get(name)
            ).status_code

        assert status({}) == status({"Authorization": "Bearer wrong"}) == 401, name
        reads = (method == "get" and "jobs" not in path) or path in READING_POSTS
        assert (status(searcher) == 403) == (not reads), name
        if name in ADMIN:
            assert status(writer) == 403, name
        if name not in ABOUT_NO_COLLECTION:
            assert status(stranger) == (404 if "{job_id}" in path else 403), name
    assert [alone.http.get(path).status_code for path in PUBLIC] == [200, 200]
    with as_caller(alone, searcher):
        assert collection.summary()["images"] == 1


def test_a_key_for_some_collections_learns_nothing_of_the_others(alone):
    Collection(alone, "secret-project").ingest(jpegs([1]))
    mine = Collection(alone, "mine")
    with as_caller(alone, key(alone, "write", ["mine"])):
        batch = alone.http.post("/search/batch", json={"collection": "mine", "queries": [{"image_id": "a"}]})
        replies = [mine.ask(jpeg(1)), alone.http.get(mine.url), alone.http.get("/collections"), batch]
        assert not any("secret" in reply.text for reply in replies)
        problem(mine.post({}, folder="/"), 403)
        assert mine.ingest(jpegs([2]))["indexed"] == 1


def test_a_revoked_key_stops_working_and_does_not_open_the_service(alone):
    headers = key(alone, "admin")
    ok(alone.http.get("/collections", headers=headers))
    [stored] = keys.every(alone.service.database)
    assert headers["Authorization"].rpartition("_")[2] not in stored.sha256 + stored.id
    keys.revoke(alone.service.database, stored.id)
    for sent in (headers, {}):
        problem(alone.http.get("/collections", headers=sent), 401, "unauthorized")


def test_each_key_has_its_own_rate_limit(alone):
    slow, other = key(alone, "search", rate=2), key(alone, "search", rate=2)
    *allowed, refused = (alone.http.get("/collections", headers=slow) for _ in range(3))
    assert [reply.status_code for reply in allowed] == [200, 200]
    problem(refused, 429, "rate_limited")
    assert 1 <= int(refused.headers["retry-after"]) <= 30
    ok(alone.http.get("/collections", headers=other))


@pytest.mark.parametrize("header", ["Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP"])
def test_a_forwarded_request_needs_a_key(site, header):
    problem(site.http.get("/collections", headers={header: "127.0.0.1"}), 401)


@pytest.mark.parametrize(
    "exposed",
    [{"host": "0.0.0.0"}, {"path_prefix": "/p"}, {"hosts": ("nas.example",)}, {"cors_origins": ("*",)}],
)
def test_a_service_that_is_set_up_for_other_machines_needs_a_key(fresh, exposed):
    with in_process(fresh.model_copy(update=exposed)) as site:
        problem(site.http.get("/collections"), 401)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
        ({"Host": "localhost.example"}, 403),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_a_web_page_elsewhere_cannot_use_a_service_without_keys(site, headers, status):
    assert site.http.get("/collections", headers=headers).status_code == status


def test_a_signed_thumbnail_needs_no_key_but_opens_nothing_else_and_expires(alone, monkeypatch):
    collection = Collection(alone)
    url, other = (ok(collection.put(name, jpeg(n)))["thumbnail_url"] for n, name in enumerate("ab"))
    key(alone, "admin")
    assert alone.http.get(url, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200
    path, query = url.split("?")
    problem(alone.http.get(path), 401)
    problem(alone.http.get(f"{collection.url}/images/a/file?{query}"), 401)
    forgeries = [
        f"{other.split('?')[0]}?{query}",
        url.replace("expires=", "expires=9"),
        f"{path}?signature=é",
    ]
    for forged in [*forgeries, url.replace("/a/", "/nobody/"), url.replace(collection.name, "nothing")]:
        problem(alone.http.get(forged), 403)
    later = time.time() + 2 * signing.PERIOD_SECONDS
    monkeypatch.setattr(signing.time, "time", lambda: later)
    problem(alone.http.get(url), 403)


def test_the_first_key_is_in_a_private_file_and_in_no_log(tmp_path):
    with Server(tmp_path / "data", "--no-worker", hosts="nas.example") as server:
        path = tmp_path / "data" / "first-key"
        token = path.read_text().strip()
        assert path.stat().st_mode & 0o777 == 0o600
        problem(server.http.get(f"/collections?key={token}"), 401)
        headers = {"Authorization": f"Bearer {token}", "X-Request-Id": "abc-1"}
        assert server.http.get("/collections", headers=headers).headers["x-request-id"] == "abc-1"
        problem(server.http.get("/collections", headers=headers | {"Host": "other.example"}), 403)
        log = server.log.read_text()
    assert str(path) in log
    assert not re.search("rsk_", log)
    line = next(entry for entry in map(json.loads, log.splitlines()) if entry.get("request_id") == "abc-1")
    assert (line["route"], line["status"]) == ("list_collections", 200)
