"""Inverted lists in FAISS: one list a word, whose ids are images' rows and whose codes are their weights."""

from typing import Any

import faiss
import numba
import numpy as np
from numba.extending import intrinsic

from regionseek.index.bags import Bags


class Lists:
    """Never changed once made, so the addresses of the lists hold for as long as this object lives."""

    def __init__(self, bags: Bags) -> None:
        order = np.argsort(bags.words, kind="stable")
        ids, weights = bags.owners()[order], bags.weights[order].astype(np.float32)
        self._words, starts, lengths = np.unique(bags.words[order], return_index=True, return_counts=True)
        self._images = len(bags)
        self._lists = lists = faiss.ArrayInvertedLists(len(starts), weights.itemsize)
        addresses = []
        for number, (start, length) in enumerate(zip(starts.tolist(), lengths.tolist(), strict=True)):
            codes = weights[start : start + length].view(np.uint8)
            lists.add_entries(number, length, faiss.swig_ptr(ids[start:]), faiss.swig_ptr(codes))
            addresses.append((int(lists.get_ids(number)), int(lists.get_codes(number)), length))
        self._addresses = np.array(addresses, np.int64).reshape(-1, 3)

    def products(self, query: np.ndarray) -> np.ndarray:
        """Each image's inner product with `query`, which has a float64 weight for every word."""
        return _products(self._addresses, query[self._words], self._images)


@numba.njit(cache=True, nogil=True)
def _products(addresses: np.ndarray, query: np.ndarray, images: int) -> np.ndarray:
    """FAISS's own search would return a row for each posting; this sums them where they lie."""
    products = np.zeros(images)
    for number in np.flatnonzero(query):
        length, asked = addresses[number, 2], query[number]
        ids = numba.carray(_pointer(addresses[number, 0]), length, np.uint64)
        weights = numba.carray(_pointer(addresses[number, 1]), length, np.float32)
        for posting in range(length):
            products[ids[posting]] += asked * weights[posting]
    return products


def _address_to_pointer(typing: Any, address: Any) -> Any:
    def cast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(numba.types.voidptr))

    return numba.types.voidptr(address), cast


_pointer: Any = intrinsic(_address_to_pointer)
