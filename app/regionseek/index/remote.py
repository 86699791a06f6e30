"""Indexes whose saved parts lie in Milvus.

Milvus only proposes images and hands their signatures back. Those join the tail for the length of a call,
so that scores, boxes and all else come from the same code as without Milvus.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from regionseek.index import bags
from regionseek.index.base import Block, Index
from regionseek.index.parts import Part
from regionseek.index.postings import Postings, closeness
from regionseek.index.proposals import Far, Wish
from regionseek.index.roster import Point, Roster
from regionseek.index.sketch import PROBED_SHARE
from regionseek.index.vectors import STEPS, RegionVectors
from regionseek.values import NOTHING, Ranking, Signature

NO_BAG = bags.signature(np.empty(0), np.empty(0), np.empty((0, 4)))

Near = TypeVar("Near", Postings, RegionVectors)


@dataclass(frozen=True)
class Remote(ABC, Generic[Near]):
    kind: ClassVar[type[Any]]
    block: ClassVar[type[Block]]
    """Of the parts that are at hand."""

    near: Near
    """The tail, and any part that is still a file."""
    far: Far

    @classmethod
    def over(cls, blocks: Sequence[Any]) -> Self:
        files = [each for each in blocks if not isinstance(each, Roster)]
        return cls(cls.kind.over(files), Far.over([each for each in blocks if isinstance(each, Roster)]))

    @staticmethod
    @abstractmethod
    def points(signature: Signature) -> Sequence[Point]:
        """None for a signature that holds nothing."""

    def extended(self, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        return replace(self, near=self.near.extended(keys, signatures))

    def without(self, keys: Sequence[int]) -> Self:
        return replace(self, near=self.near.without(keys), far=self.far.without(keys))

    def search(self, query: Signature, allowed: np.ndarray | None, depth: int) -> Ranking:
        if not (wish := self._wish(query, depth)):
            return NOTHING
        return self._having(self.far.proposed(wish, allowed), confirm=True).search(query, allowed, depth)

    def expanded(self, query: Signature, keys: np.ndarray, weights: np.ndarray) -> Signature:
        return self._having(keys).expanded(query, keys, weights)

    def moved(
        self, query: Signature, guide: Signature, keys: np.ndarray, weights: np.ndarray, *, boxed: bool
    ) -> Signature:
        return self._having(keys).moved(query, guide, keys, weights, boxed=boxed)

    def centre(self, keys: np.ndarray) -> Signature | None:
        return self._having(keys).centre(keys)

    def similarities(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        return self._having(keys).similarities(query, keys)

    def locate(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        return self._having(keys).locate(query, keys)

    @abstractmethod
    def _wish(self, query: Signature, depth: int) -> Wish | None:
        """None if the query is empty."""

    def _having(self, keys: np.ndarray, *, confirm: bool = False) -> Near:
        """With `confirm`, Milvus must show that it is whole even if none of these images lies there."""
        keys = self.far.held(keys)
        return self._joined(keys, self.far.signatures(keys) if len(keys) or confirm else {})

    def _joined(self, keys: np.ndarray, found: dict[int, Signature]) -> Near:
        """A key that was not found is of an empty signature, or of an image deleted since this snapshot."""
        if not (kept := sorted(found)):
            return self.near
        part: Part = Part(self.block.of(kept, [found[key] for key in kept]), np.ones(len(kept), bool))
        return replace(self.near, parts=(part, *self.near.parts))


class RemoteVectors(Remote[RegionVectors]):
    kind, block = RegionVectors, RegionVectors.block

    @staticmethod
    def points(signature: Signature) -> Sequence[Point]:
        return list(signature.arrays["vectors"] / np.float32(STEPS))

    def _wish(self, query: Signature, depth: int) -> Wish | None:
        if not len(query.arrays["vectors"]):
            return None
        # Milvus keeps a byte a dimension, on a scale of its own. Several regions of an image tend to match.
        point = self.points(query)[0]
        return Wish(point, depth, lambda cosines: cosines, error=0.005, points_an_image=8, read=PROBED_SHARE)


class RemotePostings(Remote[Postings]):
    """`near` counts the words of all images, so that idf is that of the whole collection."""

    kind, block = Postings, Postings.block

    @classmethod
    def over(cls, blocks: Sequence[Any]) -> Self:
        index = super().over(blocks)
        near = index.near
        for part in index.far.parts:
            near = near.counting(np.arange(len(part.block.frequencies)), part.block.frequencies)
        return cls(near, index.far)

    @staticmethod
    def points(signature: Signature) -> Sequence[Point]:
        words, weights = signature.arrays["words"], signature.arrays["weights"]
        return [_sparse(words, weights)] if weights.any() else []

    def without(self, keys: Sequence[int]) -> Self:
        index, held = super().without(keys), self.far.held(np.array(keys, np.int64))
        gone = self.far.signatures(held).values() if len(held) else ()
        words = np.concatenate([each.arrays["words"] for each in (NO_BAG, *gone)])
        return type(self)(index.near.counting(words, -1), index.far)

    def expanded(self, query: Signature, keys: np.ndarray, weights: np.ndarray) -> Signature:
        return self.near.expanded(query, keys, weights)

    def _wish(self, query: Signature, depth: int) -> Wish | None:
        words = query.arrays["words"]
        weights = replace(self.near, elsewhere=self.far.images).weighted(query)[words]
        if not weights.any():
            return None
        return Wish(_sparse(words, weights / (weights @ query.arrays["weights"])), depth, closeness, 1e-5)

    def _joined(self, keys: np.ndarray, found: dict[int, Signature]) -> Postings:
        joined = super()._joined(keys, dict.fromkeys(keys.tolist(), NO_BAG) | found)
        return replace(joined, elsewhere=self.far.images - len(keys))


REMOTE: dict[type[Index], type[Remote]] = {Postings: RemotePostings, RegionVectors: RemoteVectors}
"""Keypoint codes stay in files: a vote needs every code within a radius, which Milvus cannot promise."""


def index_over(kind: type[Index], blocks: Sequence[Any]) -> Index:
    return (REMOTE[kind] if any(isinstance(each, Roster) for each in blocks) else kind).over(blocks)


def _sparse(words: np.ndarray, weights: np.ndarray) -> dict[int, float]:
    return dict(zip(words[weights > 0].tolist(), weights[weights > 0].tolist(), strict=True))
