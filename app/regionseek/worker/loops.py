"""The worker: a few threads that each repeat their duties, and children that describe pictures."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial

from regionseek.allocator import return_freed_memory
from regionseek.errors import Unavailable
from regionseek.sandbox import Sandbox
from regionseek.services import saving, upkeep
from regionseek.services.batches import Crew
from regionseek.services.describing import Describe, describer
from regionseek.services.refitting import refit_next
from regionseek.services.service import Service
from regionseek.services.working import work_on_queue
from regionseek.settings import Settings

POLL_SECONDS = 0.25
CHORE_SECONDS = 1
MILVUS_SECONDS = 5
JOURNAL_SECONDS = 15
DAY_SECONDS = 24 * 3600
RECOVERY_SECONDS = 2

log = logging.getLogger(__name__)

Duty = Callable[[], bool]
"""Does one piece of work, and says whether it found any."""


class Loop(threading.Thread):
    def __init__(
        self, duties: Sequence[Duty], rest: float, after_work: Callable[[], None] = lambda: None
    ) -> None:
        super().__init__(daemon=True)
        self._duties, self._rest, self._after_work = duties, rest, after_work
        self._bell = threading.Event()
        self._ending = threading.Event()

    def wake(self) -> None:
        self._bell.set()

    def end(self) -> None:
        self._ending.set()
        self.wake()

    def run(self) -> None:
        while not self._ending.is_set():
            self._bell.clear()
            if any([self._attempt(duty) for duty in self._duties]):  # noqa: C419 (every duty gets its turn)
                self._after_work()
            else:
                self._bell.wait(self._rest)

    def _attempt(self, duty: Duty) -> bool:
        try:
            return duty()
        except Unavailable as problem:
            log.warning("%s", problem)
        except Exception:
            log.exception("A duty failed, and will be tried again.")
        self._ending.wait(RECOVERY_SECONDS)
        return False


def _yielding_describer(settings: Settings) -> Describe:
    """Linux then counts its core as free. Merely nice, it would crowd a search's threads together."""
    if sys.platform == "linux":
        with suppress(PermissionError):
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    return describer(settings)


@contextmanager
def working(service: Service) -> Iterator[Callable[[], None]]:
    """Runs the worker. Gives a bell to ring for new work, which saves the wait for the next poll."""
    settings = service.settings
    describers = Sandbox(
        partial(_yielding_describer, settings), settings.describers, settings.picture_seconds
    )
    # Twice as many threads, so that the next file is read by the time that a child is free.
    with closing(describers), ThreadPoolExecutor(2 * settings.describers) as threads:
        describers.start()
        crew = Crew(describers, threads.map)
        refits = Loop([partial(refit_next, service, crew)], POLL_SECONDS, return_freed_memory)
        # Two, so that one batch is described while the other is encoded and committed. They start from
        # either end of the queue, so that a small job need not wait for a bulk one.
        turns = [partial(work_on_queue, service, crew, newest) for newest in (False, True)]
        queues = [Loop([turn], POLL_SECONDS, refits.wake) for turn in turns]
        chores = [upkeep.sweep_blobs, upkeep.sweep_generations]
        loops = [
            *queues,
            refits,
            Loop([partial(chore, service) for chore in chores], CHORE_SECONDS),
            Loop([partial(saving.save_next_part, service)], CHORE_SECONDS),
            Loop(
                [partial(saving.move_parts, service), partial(upkeep.sweep_milvus, service, {})],
                MILVUS_SECONDS,
            ),
            Loop([partial(upkeep.empty_journal, service)], JOURNAL_SECONDS),
            Loop([partial(upkeep.forget_old_jobs, service)], DAY_SECONDS),
        ]

        def ring() -> None:
            for loop in (*queues, refits):
                loop.wake()

        for loop in loops:
            loop.start()
        try:
            yield ring
        finally:
            for loop in loops:
                loop.end()
            for loop in loops:
                loop.join(settings.lease_seconds / len(loops))
