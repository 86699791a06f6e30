"""Keeping a lease alive for as long as its holder lives. Leases can thus be short, and restarts quick."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from regionseek.errors import Unavailable
from regionseek.services.service import Service

log = logging.getLogger(__name__)


@contextmanager
def renewing(service: Service, renew: Callable[[Connection, float], None]) -> Iterator[None]:
    seconds, done = service.settings.lease_seconds, threading.Event()

    def beat() -> None:
        while not done.wait(seconds / 4):
            try:
                with service.database.write() as connection:
                    renew(connection, seconds)
            except Unavailable as problem:
                log.warning("Could not renew a lease. %s", problem)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
