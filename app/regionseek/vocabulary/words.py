"""A bag of words: each region counts for the word nearest to its descriptor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from regionseek.index.bags import signature
from regionseek.values import Arrays, Regions, Signature
from regionseek.vocabulary.codebook import Codebook, nearest_words, wordless


@dataclass(frozen=True)
class Words(Codebook):
    weighting: Literal["area", "count"] = "count"

    @property
    def basis(self) -> Self:
        return replace(self, weighting="count")

    def encode(self, fitted: Arrays, bags: Sequence[Regions]) -> list[Signature]:
        return self.encode_for([self], fitted, bags)[0]

    @classmethod
    def encode_for(
        cls, kin: Sequence[Self], fitted: Arrays, bags: Sequence[Regions]
    ) -> list[list[Signature]]:
        """Finding the words is nearly all the work, and they share it."""
        rows = [_encoded(kin, fitted, regions) for regions in bags]
        return [[row[place] for row in rows] for place in range(len(kin))]


def _encoded(kin: Sequence[Words], fitted: Arrays, regions: Regions) -> list[Signature]:
    if not regions or not len(fitted["offsets"]):
        return [wordless(regions)] * len(kin)
    nearest, misfit = nearest_words(fitted, regions.traits[kin[0].descriptor].astype(np.float32))
    words, frames = largest_of_each(nearest, regions)
    areas = regions.areas.astype(np.float32).clip(1e-9)
    totals = (np.bincount(nearest, areas if each.weighting == "area" else None)[words] for each in kin)
    return [signature(words, np.sqrt(each / each.sum()), frames, misfit) for each in totals]


def largest_of_each(words: np.ndarray, regions: Regions) -> tuple[np.ndarray, np.ndarray]:
    """From each region's word: the distinct words, rising, and the frame of each one's largest region."""
    order = np.lexsort((-regions.areas.astype(np.float32), words))
    distinct, largest = np.unique(words[order], return_index=True)
    return distinct, regions.frames[order[largest]]
