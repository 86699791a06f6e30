"""Ingest against a plain script, and a search by id against a search by upload, in one run.

    python -m benchmarks.speed http://127.0.0.1:8000 PHOTOS [--profile classic]

The plain script computes the `classic` profile's features, so that ratio means most for that profile.
"""

import argparse
import json
import secrets
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import httpx

from benchmarks import plain

BATCH = 100
PLAIN_PHOTOS = 100
QUERIES = 100


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def unseen(path: Path) -> bytes:
    """The same picture as other bytes, so that nothing stored by content can spare any work."""
    return path.read_bytes() + secrets.token_bytes(8)


def ingest(http: httpx.Client, name: str, photos: list[Path]) -> None:
    """Until the collection is ready, so refits count."""
    for start in range(0, len(photos), BATCH):
        files = [("files", (path.name, unseen(path))) for path in photos[start : start + BATCH]]
        http.post("/ingest", data={"collection": name}, files=files).raise_for_status()
    while http.get(f"/collections/{name}").json()["state"] != "ready":
        time.sleep(0.1)


def measure(http: httpx.Client, name: str, photos: list[Path]) -> dict[str, float]:
    def search(**request: object) -> None:
        http.post("/search", **request).raise_for_status()

    ingest(http, name, photos[:8])
    plain.describe(photos[0])
    ours = (len(photos) - 8) / seconds(partial(ingest, http, name, photos[8:]))
    some = photos[:: max(len(photos) // PLAIN_PHOTOS, 1)]
    theirs = len(some) / seconds(lambda: list(map(plain.describe, some)))

    listed = http.get(f"/collections/{name}/images", params={"limit": 10_000}).json()["images"]
    ids, by_id, by_upload = {image["name"]: image["id"] for image in listed}, [], []
    for path in photos[:: max(len(photos) // QUERIES, 1)]:
        by_upload.append(seconds(partial(search, data={"collection": name}, files={"image": unseen(path)})))
        by_id.append(seconds(partial(search, data={"collection": name, "image_id": ids[path.name]})))
    return {
        "ingest_per_s": ours,
        "plain_per_s": theirs,
        "ingest_speedup": ours / theirs,
        "upload_ms": 1000 * median(by_upload),
        "by_id_ms": 1000 * median(by_id),
        "by_id_share": median(by_id) / median(by_upload),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("photos", type=Path, help="a folder of JPEGs")
    parser.add_argument("--profile", default="classic")
    args = parser.parse_args()
    name = f"speed-{secrets.token_hex(4)}"
    with httpx.Client(base_url=args.url, timeout=600, trust_env=False) as http:
        http.post("/collections", json={"name": name, "profile": args.profile}).raise_for_status()
        try:
            figures = measure(http, name, sorted(args.photos.glob("*.jpg")))
        finally:
            http.delete(f"/collections/{name}")
    print(json.dumps({key: round(value, 2) for key, value in figures.items()}))


if __name__ == "__main__":
    main()
