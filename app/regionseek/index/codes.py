"""An inverted index whose postings carry a binary code: keypoints match if they share a word and most bits.

A signature has `words`, (n,) uint16, and `codes`, (n, 8) uint8, whose second half a mirror inverts.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from regionseek.index.base import Block
from regionseek.index.code_lists import PREFIX_BITS, RADIUS, CodeLists
from regionseek.index.parts import Parted
from regionseek.values import NOTHING, Ranking, Signature

FULL_VOTE = 1000  # Votes are whole numbers, so their sums do not depend on how the images fall into parts.
VOTES = np.rint(FULL_VOTE * np.exp(-np.square(np.arange(RADIUS) / 10)))
EXACT_IMAGES = 250_000
"""Beyond, a search reads a ninth of each list. It skips mostly distant matches, which vote least."""


@dataclass(frozen=True)
class Codes(Parted[CodeLists]):
    block: ClassVar[type[Block]] = CodeLists

    def search(self, query: Signature, allowed: np.ndarray | None, depth: int) -> Ranking:
        """Each keypoint votes once for each image that it matches, and less if it matches many, as those of
        a watermark do. An image scores its share of the votes, as it is or mirrored, whichever is more.
        """
        words, codes = query.arrays["words"], query.arrays["codes"]
        if not self.parts or not len(words):
            return NOTHING
        slack = PREFIX_BITS if self.images <= EXACT_IMAGES else 1
        found = [part.block.matches(words, codes, part.live, slack) for part in self.parts]
        cast = sum(np.bincount(each.keypoints, VOTES[each.distances], len(words)) for each in found)
        weights = 1 / np.sqrt(FULL_VOTE + cast)
        keys, scores = [], []
        for part, each in zip(self.parts, found, strict=True):
            votes = VOTES[each.distances] * weights[each.keypoints]
            totals = np.bincount(2 * each.rows + each.mirrored, votes, 2 * len(part.live))
            totals = np.maximum(totals[::2], totals[1::2])
            rows = np.flatnonzero(part.eligible(allowed) & (totals > 0))
            keys.append(part.block.keys[rows])
            scores.append(totals[rows] / (FULL_VOTE * weights.sum()))
        return Ranking.of(np.concatenate(keys), np.concatenate(scores), depth)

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
