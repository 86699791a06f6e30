"""An index of region vectors, in which each image scores as its best region. A query is its first vector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regionseek.index.bags import FRAME_STEPS
from regionseek.index.consensus import consensus
from regionseek.index.vector_rows import VectorRows, stacked
from regionseek.values import Arrays, Ranking, Signature, unit

STEPS = 127
LANES = 32
"""FAISS is fastest on a multiple of this many dimensions."""
CANDIDATES = 8
"""An image's best regions, which decide together where the match lies."""


def signature(vectors: np.ndarray, frames: np.ndarray, misfit: float = 0.0) -> Signature:
    """From (n, dimensions) unit vectors and (n, 4) frames."""
    steps = np.zeros((len(vectors), -(-vectors.shape[1] // LANES) * LANES), np.int8)
    steps[:, : vectors.shape[1]] = np.rint(vectors * STEPS)
    return Signature({"vectors": steps, "frames": np.rint(frames * FRAME_STEPS).astype(np.uint8)}, misfit)


def _asking(direction: np.ndarray) -> Signature:
    return signature(unit(direction)[None], np.zeros((1, 4)))


@dataclass(frozen=True)
class RegionVectors:
    parts: tuple[VectorRows, ...] = ()
    """Each is at least twice the size of the next, so a row is copied a logarithmic number of times."""

    def extended(self, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        if not len(keys):
            return self
        owners = np.repeat(np.array(keys, np.int64), [len(each.arrays["vectors"]) for each in signatures])
        kept, last = list(self.parts), {"keys": owners, **stacked([each.arrays for each in signatures])}
        while kept and len(kept[-1]) < 2 * len(last["keys"]):
            last = dict(stacked([kept.pop().remaining(), last]))
        return self._of([*kept, VectorRows.of(last)])

    def without(self, keys: Sequence[int]) -> Self:
        return self._of([part.without(np.array(keys, np.int64)) for part in self.parts])

    def search(self, query: Signature, allowed: np.ndarray | None, depth: int) -> Ranking:
        """Scores are cosines."""
        if not (self.parts and len(vectors := query.arrays["vectors"])):
            return Ranking.of(np.empty(0, np.int64), np.empty(0))
        found = zip(*(part.best(vectors[0], allowed, depth) for part in self.parts), strict=True)
        keys, products = map(np.concatenate, found)
        return Ranking.of(keys, products / STEPS**2, depth)

    def expanded(self, query: Signature, keys: np.ndarray, weights: np.ndarray) -> Signature:
        return self.moved(query, query, keys, weights, boxed=True)

    def moved(
        self, query: Signature, guide: Signature, keys: np.ndarray, weights: np.ndarray, *, boxed: bool
    ) -> Signature:
        moved = query.arrays["vectors"][0] / STEPS + weights @ self._matched(guide, keys)
        return replace(_asking(moved), misfit=query.misfit)

    def centre(self, keys: np.ndarray) -> Signature | None:
        held = [part.arrays(part.rows(keys)) for part in self.parts]
        firsts = [each["vectors"][np.unique(each["keys"], return_index=True)[1]] for each in held]
        return _asking(np.vstack(firsts).sum(axis=0)) if any(map(len, firsts)) else None

    def similarities(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        vectors = self._matched(query, keys)
        return vectors @ vectors.T

    def locate(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        arrays, rows, cosines = self._best_rows(query, keys, CANDIDATES)
        return consensus(arrays["frames"][rows] / np.float32(FRAME_STEPS), cosines)

    def arrays(self) -> Arrays:
        return stacked([part.remaining() for part in self.parts]) if self.parts else {}

    @classmethod
    def restored(cls, arrays: Arrays) -> Self:
        return cls._of([VectorRows.of(arrays)] if arrays else [])

    @classmethod
    def _of(cls, parts: Sequence[VectorRows]) -> Self:
        return cls(tuple(filter(len, parts)))

    def _matched(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        """(n, dimensions): the unit vector of each image's best region; zero if it has none."""
        arrays, rows, cosines = self._best_rows(query, keys, 1)
        return unit(arrays["vectors"][rows[:, 0]]) * np.isfinite(cosines)

    def _best_rows(
        self, query: Signature, keys: np.ndarray, count: int
    ) -> tuple[Arrays, np.ndarray, np.ndarray]:
        """These images' rows; (n, count) places in those, best first; their cosines, -inf past the last."""
        held = [part.arrays(part.rows(np.sort(keys))) for part in self.parts]
        # One more row, of no image, is where the places past an image's last point.
        arrays = stacked([*held, {"keys": np.array([2**62]), **{n: a[:1] for n, a in query.arrays.items()}}])
        cosines = np.einsum("ij,j", arrays["vectors"], query.arrays["vectors"][0].astype(np.int32)) / STEPS**2
        cosines[-1] = -np.inf
        starts, ends = np.searchsorted(arrays["keys"], [keys, keys + 1])
        places = starts[:, None] + np.arange(count)
        rows = np.lexsort((-cosines, arrays["keys"]))[np.where(places < ends[:, None], places, -1)]
        return arrays, rows, cosines[rows].astype(np.float32)
