"""An inverted index over bags of words. Postings hold no statistics: idf is applied on the query's side."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from regionseek.index.bags import FRAME_STEPS, Bags, signature
from regionseek.index.base import Block
from regionseek.index.cosines import cosines
from regionseek.index.hotspot import hotspots
from regionseek.index.parts import Parted
from regionseek.index.word_lists import WordLists
from regionseek.values import Ranking, Signature, unit


@dataclass(frozen=True)
class Postings(Parted[WordLists]):
    block: ClassVar[type[Block]] = WordLists

    frequencies: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    """For each word, the number of live images that hold it."""
    elsewhere: int = 0
    """Live images that `frequencies` counts, and that are in none of these parts."""

    @classmethod
    def over(cls, blocks: Sequence[WordLists]) -> Self:
        index = super().over(blocks)
        for block in blocks:
            index = index.counting(block.lists.words, block.lists.lengths)
        return index

    def extended(self, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        words = np.concatenate([np.empty(0, int), *(each.arrays["words"] for each in signatures)])
        return super().extended(keys, signatures).counting(words, 1)

    def without(self, keys: Sequence[int]) -> Self:
        return super().without(keys).counting(self._bags(np.array(keys, np.int64)).words, -1)

    def search(self, query: Signature, allowed: np.ndarray | None, depth: int) -> Ranking:
        """The query's twin scores 1, the most there is. Images that share no word with it are left out."""
        asked = self.weighted(query)
        keys, products = [np.empty(0, np.int64)], [np.empty(0)]
        for part in self.parts:
            found = part.block.products(asked)
            eligible = part.eligible(allowed) & (found > 0)
            keys.append(part.block.keys[eligible])
            products.append(found[eligible])
        shares = np.concatenate(products) / (asked[query.arrays["words"]] @ query.arrays["weights"])
        return Ranking.of(np.concatenate(keys), closeness(shares), depth)

    def expanded(self, query: Signature, keys: np.ndarray, weights: np.ndarray) -> Signature:
        """A bag is a whole image, whose background would join the query, so it stays as it is."""
        return query

    def moved(
        self, query: Signature, guide: Signature, keys: np.ndarray, weights: np.ndarray, *, boxed: bool
    ) -> Signature:
        """For a box, only the words that lie in each image's match count. No word falls below 0."""
        bags, order = self._bags(keys), np.argsort(keys)
        owners, entries = bags.owners(), bags.weights.astype(np.float32)
        if boxed and len(bags):
            entries *= _inside(bags.frames / FRAME_STEPS, self.locate(guide, bags.keys)[owners])
        lengths = np.sqrt(np.bincount(owners, entries**2, len(bags))).clip(1e-6)
        pulls = weights[order[np.searchsorted(keys, bags.keys, sorter=order)]] / lengths
        totals = np.bincount(
            np.append(query.arrays["words"], bags.words),
            np.append(query.arrays["weights"], entries * pulls[owners]),
        )
        words = np.flatnonzero(totals > 0)
        return signature(words, unit(totals[words]), np.zeros((len(words), 4)), query.misfit)

    def centre(self, keys: np.ndarray) -> Signature | None:
        """A picture in which a system finds no word is not like those in which it finds some."""
        return None

    def similarities(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        bags = self._bags(keys)
        weights = np.sqrt(self._idf(self.frequencies), dtype=np.float32).take(bags.words) * bags.weights
        rows = np.searchsorted(bags.keys, keys)
        return cosines(bags.words, weights, (bags.ends - bags.lengths)[rows], bags.ends[rows])

    def locate(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        bags = self._bags(keys)
        votes = self.weighted(query)[bags.words] * bags.weights
        return hotspots(bags.frames / FRAME_STEPS, votes, bags.lengths)[np.searchsorted(bags.keys, keys)]

    def counting(self, words: np.ndarray, images: np.ndarray | int) -> Self:
        frequencies = np.zeros(max(len(self.frequencies), int(words.max(initial=0)) + 1), np.int64)
        frequencies[: len(self.frequencies)] = self.frequencies
        np.add.at(frequencies, words, images)
        return replace(self, frequencies=frequencies)

    def _bags(self, keys: np.ndarray) -> Bags:
        """The live ones among these keys, rising."""
        keys = np.unique(keys)
        bags = Bags.joined([part.block.bags[rows] for part in self.parts if len(rows := part.find(keys)[0])])
        # What was fetched from Milvus may lie between other parts' keys.
        return bags[np.argsort(bags.keys)] if (np.diff(bags.keys) < 0).any() else bags

    def _idf(self, frequencies: np.ndarray) -> np.ndarray:
        """BM25's, which stays above 0 for a word that every image holds."""
        return np.log((self.images + self.elsewhere + 1) / (frequencies + 0.5))

    def weighted(self, query: Signature) -> np.ndarray:
        """The query as a weight for every word."""
        words = query.arrays["words"]
        frequencies = np.zeros(max(len(self.frequencies), int(words.max(initial=0)) + 1))
        frequencies[: len(self.frequencies)] = self.frequencies
        asked = np.zeros_like(frequencies)
        asked[words] = query.arrays["weights"] * self._idf(frequencies[words])
        return asked


def closeness(shares: np.ndarray) -> np.ndarray:
    """An image with more of the query's rare words than the query has must not outrank the query's twin."""
    return np.minimum(shares, 1 / shares)


def _inside(frames: np.ndarray, around: np.ndarray) -> np.ndarray:
    """(n,) from two (n, 4): whether each frame lies in the other, but for rounding. Nothing lies in NaN."""
    return ((frames - around) * [1, 1, -1, -1] >= -1 / FRAME_STEPS).all(axis=1)
