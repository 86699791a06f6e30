from contextlib import contextmanager

import pytest

from tests.harness import PATIENCE_SECONDS, Collection
from tests.pictures import jpeg, saved, scene
from tests.web.browsing import chromium, chromium_path

PATIENCE_MS = 1000 * PATIENCE_SECONDS


@pytest.fixture(scope="package")
def browser():
    pytest.importorskip("playwright", reason="needs Playwright: pip install playwright")
    if not chromium_path():
        pytest.skip("needs chromium on the PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_MS)
    return expect


@contextmanager
def watched(browser, **options):
    """A tab that fails its test on a script's error, a breach of the policy, or a call to another host."""
    faults = []

    def on_console(message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    def on_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:")):
            faults.append(request.url)

    with browser.new_context(**options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", on_console)
        page.on("request", on_request)
        yield page
    assert not faults


@pytest.fixture
def page(browser):
    with watched(browser) as page:
        yield page


@pytest.fixture
def phone(browser):
    with watched(browser, viewport={"width": 360, "height": 740}, is_mobile=True, has_touch=True) as page:
        yield page


@pytest.fixture(scope="package")
def shop(browser, server):
    """Thirty pictures with metadata, and a stamp that `holder.jpg` holds at 320,240. No test changes it."""
    stamp, holder = scene(100, (320, 240)), scene(101, (640, 480))
    holder.paste(stamp, (320, 240))
    files = {f"{n}.jpg": jpeg(n) for n in range(30)} | {
        "stamp.jpg": saved(stamp),
        "holder.jpg": saved(holder),
    }
    rows = [f"{n}.jpg,{n},{('red', 'green', 'blue')[n % 3]},{n}.0" for n in range(30)]
    manifest = "\n".join(["file,id,colour,price", *rows, "stamp.jpg,stamp,,", "holder.jpg,holder,,"])
    shop = Collection(server)
    shop.ingest(files, manifest=manifest)
    return shop
