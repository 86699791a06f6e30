"""Searches at a steady rate while the service does other things, and the memory that it takes."""

import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count, cycle
from pathlib import Path

import numpy as np

from benchmarks.processes import family
from benchmarks.speed.caller import Caller, seconds
from benchmarks.speed.photos import Photos
from tests.harness import Server

RATE = 5
SPELL_SECONDS = 20


def under_load(ours: Caller, photos: Photos, more: Sequence[Path], server: Server) -> dict[str, float]:
    """The 95th percentile in ms: idle, while `more` is ingested, idle again, and during refit after refit."""

    def refits() -> None:
        end = time.monotonic() + SPELL_SECONDS
        while time.monotonic() < end:
            ours.refit()

    idle, figures = partial(time.sleep, SPELL_SECONDS), {}
    spells = {"idle": idle, "ingest": partial(ours.ingest, more), "idle_after": idle, "refit": refits}
    for name, work in spells.items():
        figures[f"{name}_p95"] = 1000 * np.percentile(_during(work, ours, photos), 95)
        figures[f"{name}_megabytes"] = megabytes(server)
    return figures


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


def megabytes(server: Server) -> float:
    """Of all its processes, with shared pages counted once (PSS)."""
    total = 0
    for pid in family(server):
        with suppress(OSError):
            total += int(re.search(r"Pss:\s*(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1])
    return total / 1024
