"""Following the service's work."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from regionseek.client.connection import Connection, segment
from regionseek.client.replies import Image, Item, Job
from regionseek.errors import Unavailable

POLL_SECONDS = 0.02, 0.5

T = TypeVar("T")


class Obstructed(Unavailable):
    """The job goes on by itself once the cause is mended."""

    code = "obstructed"


@dataclass(frozen=True)
class Jobs:
    connection: Connection

    def get(self, job_id: str) -> Job:
        return Job(**self.connection.call("GET", _path(job_id)))

    def wait(
        self, job_id: str, timeout: float | None = None, watch: Callable[[Job], object] = lambda job: None
    ) -> Job:
        """The job once it has ended; `watch` sees it meanwhile. Raises `Obstructed` or `TimeoutError`."""

        def ended(job: Job) -> bool:
            watch(job)
            if job.obstacle and not job.ended:
                raise Obstructed(f"The job {job.id} is held up, and will go on by itself: {job.obstacle}")
            return job.ended

        return polled(lambda: self.get(job_id), ended, timeout)

    def items(self, job_id: str, state: str | None = None, *, page_size: int = 1000) -> Iterator[Item]:
        """Each file's fate; with `state="failed"`, only the failures."""
        found = self.connection.pages(f"{_path(job_id)}/items", "items", state=state, limit=page_size)
        return (Item(**each) for each in found)

    def cancel(self, job_id: str) -> Job:
        return Job(**self.connection.call("POST", f"{_path(job_id)}/cancel", repeatable=True))

    def retry(self, job_id: str) -> Job:
        return Job(**self.connection.call("POST", f"{_path(job_id)}/retry", repeatable=True))

    def duplicates(self, job_id: str) -> list[list[Image]]:
        groups = self.connection.call("GET", f"{_path(job_id)}/duplicates")["groups"]
        return [[Image(**each) for each in group] for group in groups]

    def duplicates_csv(self, job_id: str) -> bytes:
        return self.connection.send("GET", f"{_path(job_id)}/duplicates.csv").content


def polled(look: Callable[[], T], done: Callable[[T], bool], timeout: float | None) -> T:
    """Looks often at first and then less, so that a wait is about a tenth longer than the work at most."""
    started, (shortest, longest) = time.monotonic(), POLL_SECONDS
    while not done(seen := look()):
        waited = time.monotonic() - started
        if timeout is not None and waited >= timeout:
            raise TimeoutError(f"The service is still at work after {timeout} s.")
        time.sleep(min(max(waited / 10, shortest), longest))
    return seen


def _path(job_id: str) -> str:
    return f"/jobs/{segment(job_id)}"
