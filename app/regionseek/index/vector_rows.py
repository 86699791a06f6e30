"""Int8 vectors in FAISS, a row a region, searched exactly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import faiss
import numpy as np

from regionseek.values import Arrays

FIRST_GUESS = 8
"""Rows asked for at first, for each image wanted. It grows until they hold enough images."""


@dataclass(frozen=True)
class VectorRows:
    """Never changed once made."""

    index: Any
    """A `faiss.IndexScalarQuantizer`, whose products are whole numbers and so the same in any part."""
    keys: np.ndarray
    """(rows,), rising: each row's image."""
    frames: np.ndarray
    live: np.ndarray

    @classmethod
    def of(cls, arrays: Arrays) -> Self:
        """`keys`, `vectors` and `frames`, a row each."""
        codes, kind = arrays["vectors"].view(np.uint8) ^ 128, faiss.ScalarQuantizer.QT_8bit_direct_signed
        index = faiss.IndexScalarQuantizer(codes.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
        index.add_sa_codes(codes)
        return cls(index, arrays["keys"], arrays["frames"], np.ones(len(codes), bool))

    def __len__(self) -> int:
        return len(self.keys)

    def arrays(self, rows: np.ndarray) -> Arrays:
        codes = faiss.rev_swig_ptr(self.index.codes.data(), len(self) * self.index.d).reshape(len(self), -1)
        vectors = (codes.take(rows, axis=0) ^ 128).view(np.int8)
        return {"keys": self.keys[rows], "vectors": vectors, "frames": self.frames[rows]}

    def remaining(self) -> Arrays:
        return self.arrays(np.flatnonzero(self.live))

    def rows(self, keys: np.ndarray) -> np.ndarray:
        """The live rows of these images."""
        starts, ends = np.searchsorted(self.keys, [keys, keys + 1])
        rows = np.repeat(ends - np.cumsum(ends - starts), ends - starts) + np.arange((ends - starts).sum())
        return rows[self.live[rows]]

    def without(self, keys: np.ndarray) -> Self:
        live = self.live.copy()
        live[self.rows(keys)] = False
        part = replace(self, live=live)
        return part if 2 * live.sum() >= len(live) else self.of(part.remaining())

    def best(
        self, vector: np.ndarray, allowed: np.ndarray | None, depth: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Keys and their best rows' products, for the best `depth` images at least, and all their ties."""
        eligible = self.live if allowed is None else self.live & allowed[self.keys]
        total, wanted = int(eligible.sum()), FIRST_GUESS * depth
        if not total:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        among = None
        if total < len(self):
            selector = faiss.IDSelectorBitmap(np.packbits(eligible, bitorder="little"))  # type: ignore
            among = faiss.SearchParameters(sel=selector)  # type: ignore[call-arg]
        while True:
            wanted = total if 4 * wanted > total else wanted
            (products,), (rows,) = self.index.search(vector[None].astype(np.float32), wanted, params=among)
            keys, firsts = np.unique(self.keys[rows], return_index=True)
            if wanted == total or np.count_nonzero(products[firsts] > products[-1]) >= depth:
                return keys, products[firsts]
            wanted *= 4


def stacked(several: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([arrays[name] for arrays in several]) for name in several[0]}
