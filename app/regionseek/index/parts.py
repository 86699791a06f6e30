"""Every index is a row of immutable parts: the saved ones, and then a tail that takes the latest changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import ClassVar, Generic, Self, TypeVar

import numpy as np

from regionseek.index.base import Block, Keyed
from regionseek.values import Signature

MOST_IMAGES = 1 << 16
"""In a part. So a row takes two bytes, and building a part a bounded amount of memory."""

B = TypeVar("B", bound=Keyed)


def merged(sizes: Sequence[int]) -> list[slice]:
    """Which neighbours should become one part, so that each is twice the size of the next, or else too large.

    This counts like a binary number, so an image is copied a logarithmic number of times.
    """
    runs: list[slice] = []
    for end in range(1, len(sizes) + 1):
        run = slice(end - 1, end)
        while runs and _should_merge(sum(sizes[runs[-1]]), sum(sizes[run])):
            run = slice(runs.pop().start, end)
        runs.append(run)
    return runs


def _should_merge(earlier: int, later: int) -> bool:
    return earlier < 2 * later and earlier + later <= MOST_IMAGES


@dataclass(frozen=True)
class Part(Generic[B]):
    block: B
    live: np.ndarray
    """By row: false once the image is deleted."""
    signatures: Sequence[Signature] = ()
    """By row, in the tail, whose parts are merged by making them again."""

    @cached_property
    def images(self) -> int:
        return int(np.count_nonzero(self.live))

    def find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those of `keys` that are live here: their rows, and their places in `keys`."""
        own = self.block.keys
        asked = np.flatnonzero((keys >= own[0]) & (keys <= own[-1]))
        rows = np.searchsorted(own, keys[asked])
        found = (own[rows] == keys[asked]) & self.live[rows]
        return rows[found], asked[found]

    def eligible(self, allowed: np.ndarray | None) -> np.ndarray:
        return self.live if allowed is None else self.live & allowed[self.block.keys]

    def without(self, keys: np.ndarray) -> Self:
        if not len(rows := self.find(keys)[0]):
            return self
        live = self.live.copy()
        live[rows] = False
        return replace(self, live=live)


@dataclass(frozen=True)
class Parted(Generic[B]):
    """How all kinds of index change. They differ in their block, and in how they search it."""

    block: ClassVar[type[Block]]

    parts: tuple[Part[B], ...] = ()

    @classmethod
    def over(cls, blocks: Sequence[B]) -> Self:
        return cls(tuple(Part(block, np.ones(len(block.keys), bool)) for block in blocks))

    @property
    def images(self) -> int:
        return sum(part.images for part in self.parts)

    def extended(self, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        index = self
        for first in range(0, len(keys), MOST_IMAGES):
            index = index._appended(
                keys[first : first + MOST_IMAGES], signatures[first : first + MOST_IMAGES]
            )
        return index

    def without(self, keys: Sequence[int]) -> Self:
        gone = np.array(keys, np.int64)
        return replace(self, parts=tuple(left for part in self.parts if (left := part.without(gone)).images))

    def _appended(self, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        kept = list(self.parts)
        while kept and kept[-1].signatures and _should_merge(kept[-1].images, len(keys)):
            last = kept.pop()
            keys = [*last.block.keys[last.live], *keys]
            signatures = [*compress(last.signatures, last.live), *signatures]
        part: Part = Part(self.block.of(keys, signatures), np.ones(len(keys), bool), signatures)
        return replace(self, parts=(*kept, part))
