"""Refusing work that the machine has no room for."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from regionseek.errors import DiskFull, Overloaded
from regionseek.settings import Settings


class Turnstile:
    """Lets a few requests compute at once and a few more wait. The rest are told to come back."""

    def __init__(self, running: int, waiting: int) -> None:
        self._waiting = waiting
        self._places = threading.Semaphore(running + waiting)
        self._turns = threading.Semaphore(running)

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise Overloaded(f"{self._waiting} requests are waiting already (REGIONSEEK_MAX_WAITING).")
        try:
            with self._turns:
                yield
        finally:
            self._places.release()


def require_room(settings: Settings, size: int = 0) -> None:
    """Keeps some of the disk free, so that searches, deletes and the database itself go on working."""
    if (free := shutil.disk_usage(settings.data).free) - size < settings.min_free_bytes:
        raise DiskFull(
            f"The disk has {free:,} bytes free, and {settings.min_free_bytes:,} must stay so "
            "(REGIONSEEK_MIN_FREE_BYTES). Delete images, or make room."
        )
