"""Progress bars, on standard error and only if that is a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from regionseek.client import Client, Job

T = TypeVar("T")


@contextmanager
def bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with how many are done, and of how many. Until then the bar pulses."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = label, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as shown:
        task = shown.add_task(label, total=None)
        yield lambda done, total: shown.update(task, completed=done, total=total)


def tracked(things: Sequence[T], advance: Callable[[int, int], None]) -> Iterator[T]:
    for done, thing in enumerate(things):
        advance(done, len(things))
        yield thing


def awaited(client: "Client", jobs: Iterable["Job"], label: str) -> list["Job"]:
    """These jobs once they have ended, under one bar."""
    latest = {job.id: job for job in jobs}
    with bar(label) as advance:

        def watch(job: "Job") -> None:
            latest[job.id] = job
            advance(
                sum(each.settled for each in latest.values()), sum(each.total for each in latest.values())
            )

        return [client.jobs.wait(job_id, watch=watch) for job_id in list(latest)]
