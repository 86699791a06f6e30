"""A block of bags of words, both image by image and word by word."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numba
import numpy as np

from regionseek.index.bags import Bags
from regionseek.index.lists import Lists, pointer
from regionseek.values import Arrays, Signature, read_only


@dataclass(frozen=True)
class WordLists:
    bags: Bags
    lists: Lists
    """Their values are the words' weights."""

    @classmethod
    def of(cls, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        bags = Bags.of(keys, signatures)
        return cls(bags, Lists.of(bags.words, bags.owners(), bags.weights.astype(np.float64)))

    @property
    def keys(self) -> np.ndarray:
        return self.bags.keys

    def arrays(self) -> Arrays:
        return {**self.bags.arrays(), **self.lists.arrays()}

    @classmethod
    def restored(cls, arrays: Arrays) -> Self:
        return cls(Bags(*(arrays[each.name] for each in fields(Bags))), Lists(arrays))

    def products(self, query: np.ndarray) -> np.ndarray:
        """Each row's inner product with `query`, which has a float64 weight for every word.

        It reads every asked list. A picture has a hundred words of like weight, so MaxScore's bounds are
        loose, and finishing the images that they leave in doubt takes longer than the lists skipped.
        """
        asked = query.take(self.lists.words)
        return _products(self.lists.addresses, read_only(self.lists.lengths), asked, len(self.keys))


@numba.njit(cache=True, nogil=True)
def _products(addresses: np.ndarray, lengths: np.ndarray, asked: np.ndarray, images: int) -> np.ndarray:
    products = np.zeros(images)
    for number in np.flatnonzero(asked):
        weights = numba.carray(pointer(addresses[number, 0]), lengths[number], np.float64)
        rows = numba.carray(pointer(addresses[number, 1]), lengths[number], np.uint16)
        for posting in range(len(rows)):
            products[rows[posting]] += asked[number] * weights[posting]
    return products
