"""Inverted lists in FAISS, one a word. Compiled loops read them where they lie, which may be a mapped file.

FAISS's own searches would return a row for each posting, at five times the cost.
"""

from typing import Any, Self

import faiss
import numba
import numpy as np
from numba.extending import intrinsic

from regionseek.values import Arrays

ROW_BITS = 16


class Lists:
    """A posting is 10 bytes: a value in the 8 that FAISS has for an id, and its image's row as the code."""

    def __init__(self, arrays: Arrays) -> None:
        self.words, self.lengths, self._saved = arrays["list_words"], arrays["list_lengths"], arrays["lists"]
        # The lists are views of the saved bytes, so their addresses hold for as long as those live.
        index: Any = faiss.read_index_binary(in_place(self._saved))
        lists = index.invlists
        addresses = [
            (int(lists.get_ids(each)), int(lists.get_codes(each))) for each in range(len(self.words))
        ]
        self.addresses = np.array(addresses, np.int64).reshape(-1, 2)
        """Of each list's values and of its rows."""
        offsets = self.addresses - self._saved.ctypes.data
        if ((offsets < 0) | (offsets >= len(self._saved))).any():
            raise RuntimeError(f"FAISS {faiss.__version__} has copied the lists, and is about to free them.")

    @classmethod
    def of(cls, words: np.ndarray, rows: np.ndarray, values: np.ndarray) -> Self:
        """An entry each, and values of any 8-byte type. Within a list, they keep their order."""
        order = np.argsort(words, kind="stable")
        ids, codes = values[order].view(np.int64), rows[order].astype(np.uint16, copy=False)
        counts = np.bincount(words)
        held = np.flatnonzero(counts)
        index = faiss.IndexBinaryIVF(faiss.IndexBinaryFlat(ROW_BITS), ROW_BITS, len(held))
        lists, start = index.invlists, 0
        for number, length in enumerate(counts[held].tolist()):
            pointers = faiss.swig_ptr(ids[start:]), faiss.swig_ptr(codes[start:].view(np.uint8))
            lists.add_entries(number, length, *pointers)
            start += length
        saved = faiss.serialize_index_binary(index)
        return cls({"list_words": held, "list_lengths": counts[held], "lists": saved})

    def arrays(self) -> Arrays:
        return {"list_words": self.words, "list_lengths": self.lengths, "lists": self._saved}

    def numbers(self, words: np.ndarray) -> np.ndarray:
        """Each word's list, or -1."""
        numbers = np.searchsorted(self.words, words)
        return np.where(np.append(self.words, -1)[numbers] == words, numbers, -1)


def in_place(saved: np.ndarray) -> Any:
    """A FAISS reader whose index may point into `saved`, and does not keep it alive."""
    return faiss.ZeroCopyIOReader(faiss.swig_ptr(saved), len(saved))  # type: ignore[attr-defined]


def _address_to_pointer(typing: Any, address: Any) -> Any:
    def cast(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(numba.types.voidptr))

    return numba.types.voidptr(address), cast


pointer: Any = intrinsic(_address_to_pointer)
