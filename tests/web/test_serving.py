import re

import pytest

from regionseek.api.page import FOLDER
from regionseek.vision.signatures import SUFFIXES
from tests.harness import in_process, problem


def test_the_page_may_load_and_run_only_its_own_files(site):
    reply = site.http.get("/")
    policy = reply.headers["content-security-policy"]
    assert reply.headers["content-type"].startswith("text/html")
    assert "default-src 'none'" in policy
    assert "trusted-types 'none'" in policy
    assert not re.search(r"unsafe|http|\*", policy)


@pytest.mark.parametrize("forwarded", ["/pictures", ""], ids=["the proxy keeps the prefix", "it strips it"])
def test_the_apis_own_page_loads_nothing_from_other_hosts(fresh, forwarded):
    with in_process(fresh.model_copy(update={"path_prefix": "/pictures"})) as site:
        urls = re.findall(r'(?:src|href)="(.*?)"', site.http.get(f"{forwarded}/docs").text)
        assert [url.startswith("/pictures/") for url in urls] == [True] * 3
        assert all(site.http.get(forwarded + url.removeprefix("/pictures")).is_success for url in urls)


def test_an_unchanged_file_is_not_sent_again(site):
    tag = site.http.get("/web/main.js").headers["etag"]
    assert site.http.get("/web/main.js", headers={"If-None-Match": tag}).status_code == 304
    assert site.http.get("/web/header.js", headers={"If-None-Match": tag}).status_code == 200


@pytest.mark.parametrize("name", ["none.js", "core", "%2e%2e/settings.py", "%00"])
def test_only_the_pages_files_are_served(site, name):
    problem(site.http.get(f"/web/{name}"), 404)


def test_a_folder_upload_keeps_every_format_that_the_server_reads():
    sent = re.search(r"const SENT =\s+/(.*)/i;", (FOLDER / "upload" / "batch.js").read_text())[1]
    assert [suffix for suffix in SUFFIXES if not re.search(sent, suffix)] == []
