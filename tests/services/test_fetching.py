"""Ingest by URL, from a mock server on this machine."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address, ip_network

import pytest

from regionseek.errors import TooLarge
from regionseek.services.fetching import BadUrl, DownloadFailed, download, is_allowed
from regionseek.settings import Settings
from tests.harness import Collection, in_process, ok
from tests.pictures import jpeg

ALLOWING = Settings(url_networks="127.0.0.1", url_seconds=2, max_file_bytes=100_000)


class Mock(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.headers["Host"], self.path))
        path, _, target = self.path.partition("?to=")
        status = 302 if target or path == "/loop" else 404 if path in self.server.missing else 200
        self.send_response(status)
        self.send_header("Location", target or "/loop")
        if path == "/nested":
            self.send_header("Content-Encoding", "gzip, gzip")
        self.end_headers()
        with suppress(OSError):
            for _ in range(100 if path in ("/drip", "/flood") else 1):
                self.wfile.write(b"x" if path == "/drip" else jpeg(1))
                time.sleep(0.1 * (path == "/drip"))

    def log_message(self, *_):
        pass


def mock_on(host):
    with ThreadingHTTPServer((host, 0), Mock) as server:
        server.seen, server.missing, server.url = [], {"/missing"}, f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def mock():
    yield from mock_on("127.0.0.1")


@pytest.fixture
def forbidden():
    try:
        yield from mock_on("127.0.0.2")
    except OSError:
        pytest.skip("needs a second loopback address")


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "0.0.0.0",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.0.1",
        "100.64.0.1",
        "224.0.0.1",
        "::",
        "::1",
        "fe80::1",
        "fc00::1",
        "fec0::1",
        "ff0e::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "64:ff9b::10.0.0.1",
        "2002:a00:1::",
    ],
)
def test_an_address_that_is_not_public_needs_the_operators_leave(address):
    assert not is_allowed(ip_address(address), [])
    assert is_allowed(ip_address(address), [ip_network(address)])


def test_a_public_address_needs_none():
    assert all(is_allowed(ip_address(each), []) for each in ("1.2.3.4", "2a00::1", "::ffff:1.2.3.4"))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_by_default_no_request_reaches_this_machine(mock, host):
    with pytest.raises(BadUrl, match="not a public address"):
        download(Settings(), f"http://{host}:{mock.server_port}/a.jpg")
    assert mock.seen == []


def test_a_name_is_kept_in_the_request_and_redirects_are_followed(mock):
    host = f"localhost:{mock.server_port}"
    assert download(ALLOWING, f"http://{host}/a?to=/b.jpg") == jpeg(1)
    assert mock.seen == [(host, "/a?to=/b.jpg"), (host, "/b.jpg")]


def test_each_redirect_is_checked(mock, forbidden):
    for target in (f"{forbidden.url}/a.jpg", "file:///nothing"):
        with pytest.raises(BadUrl):
            download(ALLOWING, f"{mock.url}/a?to={target}")
    assert forbidden.seen == []


@pytest.mark.parametrize(
    ("path", "error", "cause"),
    [
        ("/missing", DownloadFailed, "404"),
        ("/loop", DownloadFailed, "redirects"),
        ("/drip", DownloadFailed, "URL_SECONDS"),
        ("/nested", DownloadFailed, "more than once"),
        ("/flood", TooLarge, "MAX_FILE_BYTES"),
    ],
)
def test_a_download_that_goes_wrong_names_the_cause(mock, path, error, cause):
    with pytest.raises(error, match=cause):
        download(ALLOWING, mock.url + path)


def test_urls_are_ingested_without_their_secrets_and_a_failure_can_be_retried(fresh, mock):
    with in_process(fresh.model_copy(update={"url_networks": ALLOWING.url_networks})) as site:
        collection, signed = Collection(site), f"{mock.url}/a.jpg?signature=hush"
        body = {"urls": [signed, f"{mock.url}/missing"], "manifest": [{"file": signed, "id": "a"}]}
        job_id = ok(site.http.post("/ingest", json=body | {"collection": collection.name}))["id"]
        site.settle()
        site.sweep()
        assert (collection.job(job_id)["indexed"], collection.job(job_id)["failed"]) == (1, 1)
        assert site.http.get(f"{collection.url}/images/a/file").content == jpeg(1)
        assert "hush" not in str(collection.images())
        mock.missing.clear()
        ok(site.http.post(f"/jobs/{job_id}/retry"))
        site.settle()
        assert (collection.job(job_id)["indexed"], collection.job(job_id)["failed"]) == (2, 0)
