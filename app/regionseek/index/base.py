"""The third part of a system: from signatures to a ranking."""

from collections.abc import Sequence
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from regionseek.values import Arrays, Ranking, Signature


class Keyed(Protocol):
    @property
    def keys(self) -> np.ndarray:
        """(images,) int64, rising. An image's place here is its *row*."""


class Block(Keyed, Protocol):
    """What one system holds of some images, laid out for search and never changed. It is saved as it lies."""

    @classmethod
    def of(cls, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        """One image at least, and `parts.MOST_IMAGES` at most."""

    def arrays(self) -> Arrays:
        """Everything that `restored` needs."""

    @classmethod
    def restored(cls, arrays: Arrays) -> Self:
        """The arrays may lie in a mapped file, so they are neither copied nor read through."""


class Index(Protocol):
    """An immutable set of signatures: a change returns a new index, so searches need no lock.

    An image's key is a small positive integer, greater than every key before it and never used again.
    Until an index is so large that it searches approximately, scores depend on the set of images alone, not
    on the order or grouping of the changes that led to it.
    """

    block: ClassVar[type[Block]]

    @classmethod
    def over(cls, blocks: Sequence[Any]) -> Self:
        """The images of these saved blocks, whose keys rise from one to the next. There may be none."""

    def extended(self, keys: Sequence[int], signatures: Sequence[Signature]) -> Self: ...

    def without(self, keys: Sequence[int]) -> Self:
        """Keys that it does not hold are ignored."""

    def search(self, query: Signature, allowed: np.ndarray | None, depth: int) -> Ranking:
        """The best `depth` images among those whose key is true in `allowed` (bool, covering every key)."""

    def expanded(self, query: Signature, keys: np.ndarray, weights: np.ndarray) -> Signature:
        """The query, moved by (n,) weights toward what it matches in the images of n distinct keys."""

    def moved(
        self, query: Signature, guide: Signature, keys: np.ndarray, weights: np.ndarray, *, boxed: bool
    ) -> Signature:
        """The query, moved toward what `guide` matches in n images, or away where the (n,) weight is below 0.

        A person judged these images, so unless the query is `boxed`, all of each may count.
        """

    def centre(self, keys: np.ndarray) -> Signature | None:
        """A query for what these images have in common as wholes, or None."""

    def similarities(self, query: Signature, keys: np.ndarray) -> np.ndarray | None:
        """(n, n) float32 cosines between the query's matches in the images of n distinct keys, or None."""

    def locate(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        """(n, 4) frames where the query matches in the images of n distinct keys; NaN where it does not."""
