"""Vectors compressed to a bit a dimension, in a FAISS inverted index that scans 4-bit product codes.

RaBitQ finds about as many of the best images, but takes five times as long and a quarter more memory.
"""

import math
from typing import Any, Self

import faiss
import numpy as np

from regionseek.index.lists import in_place

LIST_LENGTH = 4096
DIMENSIONS_A_CODE = 4
SAMPLE = 20_000
ADDED_AT_ONCE = 1 << 16
PROBED_SHARE = 1 / 16
LEAST_PROBES = 16


class Sketch:
    """Its ids are the rows of the images that own the vectors."""

    def __init__(self, saved: np.ndarray) -> None:
        self.saved = saved
        self._index: Any = faiss.read_index(in_place(saved))

    @classmethod
    def of(cls, vectors: np.ndarray, owners: np.ndarray) -> Self:
        """The same vectors give the same sketch, whoever makes it."""
        count, width = vectors.shape
        lists = max(count // LIST_LENGTH, 1)
        layout = f"IVF{lists},PQ{width // DIMENSIONS_A_CODE}x4fsr"
        index: Any = faiss.index_factory(width, layout, faiss.METRIC_INNER_PRODUCT)
        sample = np.random.default_rng(0).permutation(count)[: max(SAMPLE, 40 * lists)]
        index.train(_scaled(vectors[sample]))
        for first in range(0, count, ADDED_AT_ONCE):
            some = slice(first, first + ADDED_AT_ONCE)
            index.add_with_ids(_scaled(vectors[some]), owners[some])
        return cls(faiss.serialize_index(index))

    def best(
        self, vector: np.ndarray, eligible: np.ndarray, count: int, effort: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """The owners and estimated cosines of up to `count` vectors, best first, among the `eligible` rows.

        It reads more lists the fewer rows are eligible, and `effort` times as many.
        """
        share, lists = np.count_nonzero(eligible) / len(eligible), self._index.nlist
        probes = math.ceil(effort * max(PROBED_SHARE * lists, LEAST_PROBES) / math.sqrt(share))
        settings: Any = faiss.SearchParametersIVF()
        settings.nprobe = min(probes, lists)
        if share < 1:
            bits = np.packbits(eligible, bitorder="little")
            settings.sel = selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))  # noqa: F841 (FAISS does not keep it alive)
        (cosines,), (rows,) = self._index.search(_scaled(vector[None]), count, params=settings)
        return rows[rows >= 0], cosines[rows >= 0]


def _scaled(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.float32(127)
