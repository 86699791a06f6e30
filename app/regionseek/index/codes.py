"""An inverted index whose postings carry a binary code: keypoints match if they share a word and most bits.

A signature has `words`, (n,); `codes`, (n, 8) uint8, whose second half a mirror inverts; and `size`, (1,),
the number of lists. A posting takes 16 bytes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from regionseek.index.code_lists import BITS, RADIUS, CodeLists
from regionseek.values import Arrays, Ranking, Signature

MIRROR = np.array([0, 255], np.uint8).repeat(BITS // 16)
FULL_VOTE = 1000  # Votes are whole numbers, so their sums do not depend on how the images fall into parts.
VOTES = np.rint(FULL_VOTE * np.exp(-np.square(np.arange(RADIUS) / 10)))


@dataclass(frozen=True)
class Codes:
    parts: tuple[CodeLists, ...] = ()

    def extended(self, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        if not len(keys):
            return self
        kept, last = list(self.parts), CodeLists.of(keys, signatures)
        while kept and len(kept[-1].keys) < 2 * len(last.keys):
            last = CodeLists.joined([kept.pop(), last])
        return type(self)((*kept, last))

    def without(self, keys: Sequence[int]) -> Self:
        return type(self)(tuple(part.without(keys) for part in self.parts))

    def search(self, query: Signature, allowed: np.ndarray | None, depth: int) -> Ranking:
        """Each keypoint votes once for each image that it matches, and less if it matches many, as those of
        a watermark do. An image scores its share of the votes, as it is or mirrored, whichever is more.
        """
        words, codes = query.arrays["words"], query.arrays["codes"]
        if not self.parts or not len(words):
            return Ranking.of(np.empty(0, np.int64), np.empty(0))
        both = np.tile(words, 2), np.vstack([codes, codes ^ MIRROR])
        matches = zip(*(part.matches(*both) for part in self.parts), strict=True)
        rows, keys, distances = map(np.concatenate, matches)
        mirrored, keypoints = np.divmod(rows, len(words))
        votes = VOTES[distances]
        weights = 1 / np.sqrt(FULL_VOTE + np.bincount(keypoints, votes, len(words)))
        totals = np.bincount(2 * keys + mirrored, votes * weights[keypoints], 2 * keys.max(initial=0) + 2)
        scores = np.maximum(totals[::2], totals[1::2]) / (FULL_VOTE * weights.sum())
        found = np.flatnonzero(scores)
        found = found if allowed is None else found[allowed[found]]
        return Ranking.of(found, scores[found], depth)

    def expanded(self, query: Signature, keys: np.ndarray, weights: np.ndarray) -> Signature:
        """Codes match the very same thing or nothing, so it stays as it is."""
        return query

    def moved(
        self, query: Signature, guide: Signature, keys: np.ndarray, weights: np.ndarray, *, boxed: bool
    ) -> Signature:
        return query

    def centre(self, keys: np.ndarray) -> None:
        """Codes have no mean."""

    def similarities(self, query: Signature, keys: np.ndarray) -> None:
        """Codes tell the same thing from another, not how alike two are, so they link no images."""

    def locate(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        """Postings hold no positions: verification places a keypoint match."""
        return np.full((len(keys), 4), np.nan, np.float32)

    def arrays(self) -> Arrays:
        return CodeLists.joined(self.parts).arrays() if self.parts else {}

    @classmethod
    def restored(cls, arrays: Arrays) -> Self:
        return cls((CodeLists.restored(arrays),) if arrays else ())
