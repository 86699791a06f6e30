"""What each filter lets through, remembered by change number and brought up to date from the log."""

import numpy as np
from sqlalchemy import Connection

from regionseek.services.slots import Slots
from regionseek.storage import selecting
from regionseek.storage.collections import Collection
from regionseek.storage.filters import Filter

KEPT = 64


class Masks:
    def __init__(self) -> None:
        self._masks = Slots[np.ndarray](KEPT)

    def of(self, connection: Connection, collection: Collection, only: Filter) -> np.ndarray:
        """By key, up to the collection's last change: whether the image passes. A deleted one may."""
        name, change = (collection.id, str(only)), collection.last_change

        def built() -> np.ndarray:
            mask = np.zeros(change + 1, bool)
            kept = (slot.value for (its, _), slot in self._masks.filled().items() if its == name)
            earlier = [each for each in kept if each is not None and len(each) <= change]
            if not earlier:
                mask[selecting.passing(connection, collection.id, only)] = True
                return mask
            latest = max(earlier, key=len)
            changed = selecting.changed_since(connection, collection.id, only, len(latest) - 1)
            mask[: len(latest)] = latest
            mask[list(changed)] = list(changed.values())
            return mask

        return self._masks.get((name, change), built)
