"""Times each feature through plain HTTP, the client and the command line: medians, in milliseconds.

python -m benchmarks.interfaces URL PHOTOS [--profile classic] [--photos 100] [--rounds 7]
"""

import argparse
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from regionseek.client import Client, Collection
from regionseek.vision.signatures import SUFFIXES

BOX = "20,20,100,100"


@dataclass(frozen=True)
class Feature:
    http: Callable[[], object]
    client: Callable[[], object]
    words: list[object]
    """Of the command."""


def request(client: Client, method: str, path: str, **options: object) -> dict:
    return client.connection.http.request(method, path, **options).raise_for_status().json()


def features(client: Client, photos: Collection, paths: list[Path]) -> dict[str, Feature]:
    http, path, some = partial(request, client), paths[0], paths[:10]
    image_id, base, named = next(iter(photos.images)).id, f"/collections/{photos.name}", ["-c", photos.name]
    form, image = {"collection": photos.name}, {"image": path.read_bytes()}
    return {
        "search by file": Feature(
            lambda: http("POST", "/search", data=form, files=image),
            lambda: photos.search(path),
            ["search", path, *named],
        ),
        "search by box": Feature(
            lambda: http("POST", "/search", data=form | {"box": BOX}, files=image),
            lambda: photos.search(path, box=BOX),
            ["search", path, "--box", BOX, *named],
        ),
        "search by id": Feature(
            lambda: http("POST", "/search", json=form | {"image_id": image_id}),
            lambda: photos.search(image_id=image_id),
            ["search", "--id", image_id, *named],
        ),
        "ten searches": Feature(
            lambda: http(
                "POST", "/search/batch", data=form, files=[("images", p.read_bytes()) for p in some]
            ),
            lambda: list(photos.search_many(some)),
            ["search", *some, *named],
        ),
        "compare": Feature(
            lambda: http("POST", "/compare", files=image | {"other": path.read_bytes()}),
            lambda: client.compare(path, path),
            ["compare", path, path],
        ),
        "list images": Feature(
            lambda: http("GET", f"{base}/images?limit=1000"),
            lambda: list(photos.images),
            ["images", "list", *named],
        ),
        "put and search": Feature(
            lambda: http("PUT", f"{base}/images/put?search=true", files=image),
            lambda: photos.images.put("put", path, search=True),
            ["images", "put", "put", path, "--search", *named],
        ),
        "duplicates": Feature(
            lambda: http("GET", f"/jobs/{http('POST', f'{base}/duplicates?wait=true')['id']}/duplicates"),
            lambda: client.jobs.duplicates(client.jobs.wait(photos.find_duplicates().id).id),
            ["duplicates", *named],
        ),
    }


def ingesting(client: Client, photos: Collection, paths: list[Path]) -> Feature:
    """The service describes the same bytes only once, so this is mostly the way there and back."""
    files = [("files", (path.name, path.read_bytes())) for path in paths]
    return Feature(
        lambda: request(client, "POST", "/ingest?wait=true", data={"collection": photos.name}, files=files),
        lambda: photos.ingest(paths),
        ["ingest", *paths, "-c", photos.name],
    )


def medians(feature: Feature, url: str, rounds: int) -> list[float]:
    """The three take turns, so that a busy spell slows them alike."""
    command = [sys.executable, "-m", "regionseek", *map(str, feature.words), "--url", url]
    ways = feature.http, feature.client, partial(subprocess.run, command, check=True, capture_output=True)
    times: list[list[float]] = [[] for _ in ways]
    for _ in range(rounds):
        for way, taken in zip(ways, times, strict=True):
            started = time.perf_counter()
            way()
            taken.append(1000 * (time.perf_counter() - started))
    return [statistics.median(taken) for taken in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--profile", default="classic")
    parser.add_argument("--photos", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=7)
    given = parser.parse_args()
    paths = sorted(path for path in given.folder.rglob("*") if path.suffix.lower() in SUFFIXES)[
        : given.photos
    ]
    with Client(given.url) as client:
        photos = client.collection(f"interfaces-{uuid.uuid4().hex[:8]}")
        photos.create(given.profile)
        try:
            photos.ingest(paths)
            photos.wait()
            print(f"{'':16}{'HTTP':>8}{'client':>8}{'command':>8}")
            timed = {"ingest again": ingesting(client, photos, paths)} | features(client, photos, paths)
            for name, feature in timed.items():
                print(
                    f"{name:16}" + "".join(f"{ms:8.1f}" for ms in medians(feature, given.url, given.rounds))
                )
        finally:
            photos.delete()


if __name__ == "__main__":
    main()
