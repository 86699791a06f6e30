"""Postings are kept in immutable parts, each at least twice the size of the next, and a small tail."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regionseek.index.bags import Bags
from regionseek.index.lists import Lists

TAIL = 128
"""Fewer images than this are scanned, which costs less than inverting them at each change."""


@dataclass(frozen=True)
class Part:
    bags: Bags
    live: np.ndarray
    """(images,) bool: false once deleted."""
    lists: Lists | None

    @classmethod
    def of(cls, bags: Bags) -> Self:
        return cls(bags, np.ones(len(bags), bool), Lists(bags) if len(bags) >= TAIL else None)

    def products(self, query: np.ndarray) -> np.ndarray:
        """Both ways add an image's words in the same order, so they agree to the last bit."""
        if self.lists:
            return self.lists.products(query)
        return np.bincount(self.bags.owners(), query[self.bags.words] * self.bags.weights, len(self.bags))

    def rows(self, keys: np.ndarray) -> np.ndarray:
        rows = self.bags.rows(keys)
        return rows[self.live[rows]]

    def remaining(self) -> Bags:
        return self.bags if self.live.all() else self.bags[self.live]

    def without(self, keys: np.ndarray) -> Self:
        live = self.live.copy()
        live[self.rows(keys)] = False
        part = replace(self, live=live)
        return part if 2 * live.sum() >= len(live) else self.of(part.remaining())


def appended(parts: Sequence[Part], bags: Bags) -> tuple[Part, ...]:
    """Merges like a binary counter, so each image is copied a logarithmic number of times."""
    kept, merged = list(parts), [bags]
    while kept and len(kept[-1].bags) < max(TAIL, 2 * sum(map(len, merged))):
        merged.insert(0, kept.pop().remaining())
    return (*kept, Part.of(Bags.joined(merged)))
