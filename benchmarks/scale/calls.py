"""The calls other than a plain search, whose time must not grow with the collection."""

import itertools
import time
from collections.abc import Callable
from statistics import median

from tests.harness import Collection, ok

REPEATS = 5


def calls(collection: Collection, job: dict) -> dict[str, float]:
    """Median milliseconds. It deletes the job's images."""
    http, images = collection.http, f"{collection.url}/images"
    added = [item["image_id"] for item in collection.items(job).values()]
    asked, shelves = added.pop(), itertools.count()

    def patch() -> object:
        return http.patch(f"{images}/{asked}", json={"metadata": {"mark": next(shelves)}})

    def after_a_write(only: str) -> object:
        ok(patch())
        return collection.ask(image_id=asked, filter=only)

    attempts: dict[str, Callable[[], object]] = {
        "poll a job": lambda: http.get(f"/jobs/{job['id']}"),
        "the collection's state": lambda: http.get(collection.url),
        "list a page": lambda: http.get(images, params={"after": "filler-00005"}),
        "list with a 1% filter": lambda: http.get(images, params={"filter": '{"shelf": 7}'}),
        "list with a 90% filter": lambda: http.get(images, params={"filter": '{"shelf": {"lt": 90}}'}),
        "patch": patch,
        "list with a filter that one passes": lambda: http.get(
            images, params={"filter": '{"mark": {"gt": 0}}'}
        ),
        "delete": lambda: collection.delete(added.pop()),
        "search by id": lambda: collection.ask(image_id=asked),
        "search by id, grouped": lambda: collection.ask(image_id=asked, group_by="shelf"),
        "patch, and search with a 1% filter": lambda: after_a_write('{"shelf": 7}'),
        "patch, and search with a 90% filter": lambda: after_a_write('{"shelf": {"lt": 90}}'),
    }
    figures = {
        name: round(1000 * median(_seconds(each) for _ in range(REPEATS))) for name, each in attempts.items()
    }
    ok(http.post(f"{collection.url}/delete", json={"ids": [asked, *added]}))
    return figures


def _seconds(attempt: Callable[[], object]) -> float:
    started = time.perf_counter()
    ok(attempt())
    return time.perf_counter() - started
