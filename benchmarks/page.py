"""Times a search and an upload through the web page, in Chromium, against the same through HTTP.

    python -m benchmarks.page http://127.0.0.1:8000 FOLDER_OF_JPEGS [--profile classic]

The two ways take turns, and each figure is a median in milliseconds. The page is timed on its own clock:

  search    from dropping a file until its hits are in the document
  pictures  until their thumbnails have loaded too; HTTP fetches the same ones
  upload    from the button until the job shows as done
  load      from the address until the first view, with an empty cache
"""

import argparse
import json
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import httpx
from playwright.sync_api import Browser, Page

from tests.web.browsing import chromium

SEARCHES, UPLOADS, LOADS = 25, 3, 5
HITS = 24

UNTIL = """const until = (holds) => new Promise((resolve) => {
    const watcher = new MutationObserver(() => holds() && resolve(watcher.disconnect()));
    watcher.observe(document, {childList: true, subtree: true});
});"""
SEARCH = f"""async (bytes) => {{ {UNTIL}
    const [dataTransfer, old] = [new DataTransfer(), document.querySelector(".card")];
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "query.jpg"));
    const started = performance.now();
    dispatchEvent(new DragEvent("drop", {{dataTransfer}}));
    await until(() => !old.isConnected);
    const search = performance.now() - started;
    const loaded = (image) => image.complete || new Promise((resolve) => (image.onload = resolve));
    await Promise.all([...document.querySelectorAll(".card img")].map(loaded));
    return {{search, pictures: performance.now() - started}};
}}"""
UPLOAD = f"""async (button) => {{ {UNTIL}
    const started = performance.now();
    button.click();
    await until(() => document.querySelector(".job .good"));
    return {{upload: performance.now() - started}};
}}"""

Times = dict[str, float]


def since(started: float) -> float:
    return 1000 * (time.perf_counter() - started)


@contextmanager
def collection(http: httpx.Client, profile: str) -> Iterator[str]:
    name = f"page-{uuid.uuid4().hex[:8]}"
    http.post("/collections", json={"name": name, "profile": profile})
    try:
        yield name
    finally:
        http.delete(f"/collections/{name}")


@contextmanager
def unseen(files: list[Path]) -> Iterator[Path]:
    """A folder of the same pictures in new bytes, since the service describes the same bytes only once."""
    with tempfile.TemporaryDirectory() as folder:
        for number, file in enumerate(files):
            Path(folder, f"{number}.jpg").write_bytes(file.read_bytes() + uuid.uuid4().bytes)
        yield Path(folder)


def upload_by_http(http: httpx.Client, name: str, folder: Path) -> Times:
    started = time.perf_counter()
    files = [("files", (path.name, path.read_bytes())) for path in folder.iterdir()]
    http.post("/ingest?wait=true", data={"collection": name}, files=files)
    return {"upload": since(started)}


def upload_by_page(page: Page, name: str, folder: Path) -> Times:
    page.goto(f"#/upload?collection={name}")
    page.get_by_text(f"Add images to {name}").wait_for()
    page.locator("input[webkitdirectory]").set_input_files(folder)
    return page.get_by_role("button", name="Upload").evaluate(UPLOAD)


def search_by_http(http: httpx.Client, name: str, query: bytes) -> Times:
    started = time.perf_counter()
    reply = http.post("/search", data={"collection": name, "limit": HITS}, files={"image": query})
    search = since(started)
    for hit in reply.json()["results"]:
        http.get(http.base_url.join(hit["thumbnail_url"]))
    return {"search": search, "pictures": since(started)}


def load(browser: Browser, url: str) -> Times:
    with browser.new_page() as page:
        started = time.perf_counter()
        page.goto(url)
        page.locator("main h1").wait_for()
        return {"load": since(started)}


def trials(browser: Browser, url: str, files: list[Path], profile: str) -> Iterator[tuple[str, Times]]:
    http = httpx.Client(
        base_url=url, timeout=None, event_hooks={"response": [httpx.Response.raise_for_status]}
    )
    page = browser.new_page(base_url=url, viewport={"width": 1600, "height": 1000})
    with collection(http, profile) as name, unseen(files) as folder:
        upload_by_http(http, name, folder)
        while http.get(f"/collections/{name}").json()["state"] != "ready":
            time.sleep(0.1)
        page.goto(f"#/search?collection={name}")
        page.locator(".card").first.wait_for()
        for file in files[:: max(len(files) // SEARCHES, 1)]:
            yield "http", search_by_http(http, name, file.read_bytes())
            yield "page", page.evaluate(SEARCH, list(file.read_bytes()))
        for _ in range(LOADS):
            yield "page", load(browser, page.url.partition("#")[0])
    for _ in range(UPLOADS):
        with collection(http, profile) as name, unseen(files) as folder:
            yield "http", upload_by_http(http, name, folder)
        with collection(http, profile) as name, unseen(files) as folder:
            yield "page", upload_by_page(page, name, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--profile", default="classic")
    parser.add_argument("--images", type=int, default=200)
    given = parser.parse_args()
    files = sorted(given.folder.rglob("*.jpg"))[: given.images]
    samples: dict[str, list[float]] = defaultdict(list)
    with chromium() as browser:
        for way, times in trials(browser, given.url, files, given.profile):
            for what, milliseconds in times.items():
                samples[f"{what}_{way}"].append(milliseconds)
    print(json.dumps({name: round(median(each), 1) for name, each in sorted(samples.items())}, indent=2))


if __name__ == "__main__":
    main()
