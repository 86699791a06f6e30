"""The page of a server that has a path prefix, and so demands a key. It has no worker, so jobs wait."""

import pytest

from regionseek.services.keys import FIRST_KEY
from tests.harness import Collection, Server, ok
from tests.pictures import jpeg
from tests.web.browsing import choose, press, shown_names

PREFIX = "/tools/seek"


@pytest.fixture(scope="module")
def guarded(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("guarded") / "data", "--no-worker", path_prefix=PREFIX) as server:
        server.key = (server.data / FIRST_KEY).read_text().strip()
        server.http.headers["Authorization"] = f"Bearer {server.key}"
        ok(Collection(server, "shop").put("one", jpeg(1)))
        yield server


def enter(page, key):
    page.get_by_label("API key", exact=True).fill(key)
    press(page, "Continue")


def test_a_key_is_asked_for_until_it_is_right_and_every_call_keeps_to_the_prefix(page, expect, guarded):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(guarded.url + PREFIX)
    enter(page, "wrong")
    expect(page.get_by_role("dialog")).to_contain_text("unknown or revoked")
    enter(page, guarded.key)
    expect(page.locator(".thumbnail img")).to_have_js_property("naturalWidth", 160)
    page.reload()
    shown_names(page).click()
    expect(page.locator(".sheet img")).to_have_js_property("naturalWidth", 160)
    expect(page.get_by_text("1 hit")).to_be_visible()
    assert [url for url in urls if not url.startswith((guarded.url + PREFIX, "blob:"))] == []
    assert guarded.key not in "".join([*urls, page.evaluate("JSON.stringify(localStorage)")])
    press(page, "Forget the API key")
    press(page, "Cancel")
    expect(page.get_by_role("alert")).to_contain_text("Send a key")


def test_an_upload_and_then_its_job_can_be_cancelled_and_retried(page, expect, guarded):
    held = []
    page.route("**/ingest", lambda route: held.append(route), times=1)
    page.goto(f"{guarded.url}{PREFIX}/#/upload")
    enter(page, guarded.key)
    choose(page, "2.jpg", jpeg(2))
    with page.expect_request("**/ingest"):
        press(page, "Upload 1 file")
    page.get_by_role("link", name="Images").click()
    expect(shown_names(page)).to_have_count(1)
    page.go_back()
    press(page, "Cancel")
    expect(page.get_by_role("alert")).to_have_text("The upload was cancelled.")
    press(page, "Try again")
    state = page.get_by_role("article").get_by_role("status")
    expect(state).to_have_text("queued")
    for action, outcome in (("Cancel", "cancelled"), ("Retry", "queued")):
        press(page, action)
        expect(state).to_have_text(outcome)
        assert [job["state"] for job in ok(guarded.http.get("/collections/shop/jobs"))["jobs"]] == [outcome]
