"""A cache for what is slow to load."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass
class Slot(Generic[T]):
    value: T | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
    used: float = 0
    """By `time.monotonic`."""


class Slots(Generic[T]):
    """The most recently used few, each with a lock of its own, so that loading one delays no other."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._slots: OrderedDict[Hashable, Slot[T]] = OrderedDict()
        self._lock = threading.Lock()

    def update(self, key: Hashable, refresh: Callable[[T | None], T]) -> T:
        with self._lock:
            slot = self._slots.setdefault(key, Slot())
            self._slots.move_to_end(key)
            slot.used = time.monotonic()
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
        with slot.lock:
            slot.value = refresh(slot.value)
            return slot.value

    def get(self, key: Hashable, load: Callable[[], T]) -> T:
        return self.update(key, lambda kept: load() if kept is None else kept)

    def filled(self) -> dict[Any, Slot[T]]:
        """To look after them, which does not count as use."""
        with self._lock:
            return {key: slot for key, slot in self._slots.items() if slot.value is not None}

    def drop(self, key: Hashable) -> None:
        with self._lock:
            self._slots.pop(key, None)
