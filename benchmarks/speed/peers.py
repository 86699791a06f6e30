"""Our speed as a multiple of another service's. Each does the same work right after the other."""

import shlex
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx
import numpy as np

from benchmarks.speed import UNTOUCHED_ENVIRONMENT
from benchmarks.speed.caller import BATCH, Caller, seconds
from benchmarks.speed.photos import Photos
from tests.harness import PATIENCE_SECONDS, eventually


@contextmanager
def peer_at(url: str, command: str | None) -> Iterator[Caller]:
    """`command` starts it, if it is not running yet."""
    process = subprocess.Popen(shlex.split(command), env=UNTOUCHED_ENVIRONMENT) if command else None
    try:
        with httpx.Client(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False) as http:
            eventually(partial(_answers, http))
            peer = Caller(http)
            peer.call("POST", "/collections", json={"name": peer.name})
            yield peer
            peer.call("DELETE", f"/collections/{peer.name}")
    finally:
        if process:
            process.terminate()
            process.wait()


def _answers(http: httpx.Client) -> bool:
    with suppress(httpx.ConnectError):
        return bool(http.get("/"))
    return False


def times(
    callers: Sequence[Caller], photos: Photos, indexed: Sequence[Path]
) -> tuple[np.ndarray, np.ndarray]:
    """Seconds, as (batches, callers) for the ingest and (queries, callers) for the searches."""
    for caller in callers:
        caller.ingest(photos.first(8))
        caller.upload(photos.queries[0])
    batches = [indexed[start : start + BATCH] for start in range(0, len(indexed), BATCH)]
    return _table(callers, Caller.ingest, batches), _table(callers, Caller.upload, photos.queries)


def _table(callers: Sequence[Caller], work: Callable, cases: Sequence) -> np.ndarray:
    table = np.empty((len(cases), len(callers)))
    for row, case in enumerate(cases):
        for column in np.roll(range(len(callers)), row):  # Going first is worth a little.
            table[row, column] = seconds(partial(work, callers[column], case))
    return table
