"""Searches at a steady rate while the service does other things."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, cycle
from pathlib import Path

import numpy as np

from benchmarks.speed.caller import Caller, seconds
from benchmarks.speed.photos import Photos

RATE = 5
SPELL_SECONDS = 20


def under_load(ours: Caller, photos: Photos, more: Sequence[Path]) -> dict[str, float]:
    """The 95th percentile in ms: idle, while `more` is ingested, idle again, and during refit after refit."""

    def refits() -> None:
        end = time.monotonic() + SPELL_SECONDS
        while time.monotonic() < end:
            ours.refit()

    idle = partial(time.sleep, SPELL_SECONDS)
    spells = {"idle": idle, "ingest": partial(ours.ingest, more), "idle_after": idle, "refit": refits}
    return {name: 1000 * np.percentile(_during(work, ours, photos), 95) for name, work in spells.items()}


def _during(work: Callable[[], None], ours: Caller, photos: Photos) -> list[float]:
    """A search sets out on time, whether or not the one before has been answered."""
    with ThreadPoolExecutor(4 * RATE) as threads:
        working, started, searches = threads.submit(work), time.monotonic(), []
        for turn, query in zip(count(1), cycle(photos.queries)):
            time.sleep(max(started + turn / RATE - time.monotonic(), 0))
            if working.done():
                break
            searches.append(threads.submit(seconds, partial(ours.upload, query)))
        working.result()
        return [search.result() for search in searches]
