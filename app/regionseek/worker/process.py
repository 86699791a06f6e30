"""The worker as a process: by itself, or as the supervised child of `regionseek serve`."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from regionseek.logs import start_logging
from regionseek.services.service import open_service
from regionseek.settings import Settings
from regionseek.worker.loops import working

# The scheduler then gives a search nearly all of a core that they share.
NICENESS = 10
# A child is idle until its thread gets the interpreter, which by default takes 5 ms while another encodes.
SWITCH_SECONDS = 0.0005
RESTART_SECONDS = 1

log = logging.getLogger(__name__)


def run(settings: Settings, doorbell: Connection | None = None) -> None:
    """Works until SIGTERM or Ctrl-C, or until the process at the other end of `doorbell` is gone."""
    start_logging()
    os.nice(NICENESS)
    sys.setswitchinterval(SWITCH_SECONDS)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if doorbell:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(KeyboardInterrupt), open_service(settings) as service, working(service) as ring:
        while doorbell and os.read(doorbell.fileno(), 4096):
            ring()
        if not doorbell:
            threading.Event().wait()


@contextmanager
def supervised(settings: Settings) -> Iterator[Callable[[], None]]:
    """Keeps a worker child running, and gives its bell."""
    context, ending = multiprocessing.get_context("spawn"), threading.Event()
    doorbell, button = context.Pipe(duplex=False)
    os.set_blocking(button.fileno(), False)

    def keep_running() -> None:
        while not ending.is_set():
            child = context.Process(target=run, args=(settings, doorbell), name="regionseek worker")
            child.start()
            child.join()
            if not ending.wait(RESTART_SECONDS):
                log.error("The worker ended with status %s, and starts again.", child.exitcode)

    def ring() -> None:
        # A full pipe has rung enough.
        with suppress(BlockingIOError):
            os.write(button.fileno(), b".")

    supervisor = threading.Thread(target=keep_running, daemon=True)
    supervisor.start()
    try:
        yield ring
    finally:
        ending.set()
        button.close()
        supervisor.join()
