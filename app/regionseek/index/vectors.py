"""An index of region vectors, in which each image scores as its best region. A query is its first vector."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from regionseek.index.bags import FRAME_STEPS
from regionseek.index.base import Block
from regionseek.index.consensus import consensus
from regionseek.index.parts import Parted
from regionseek.index.shortlist import contenders
from regionseek.index.vector_rows import VectorRows
from regionseek.values import NOTHING, Ranking, Signature, unit

STEPS = 127
LANES = 32
"""Products are fastest on a multiple of this many dimensions."""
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
class RegionVectors(Parted[VectorRows]):
    block: ClassVar[type[Block]] = VectorRows

    def search(self, query: Signature, allowed: np.ndarray | None, depth: int) -> Ranking:
        """Scores are exact cosines. In a large index, sketches choose the images that are scored."""
        if not (self.parts and len(vectors := query.arrays["vectors"])):
            return NOTHING
        blocks = [part.block for part in self.parts]
        rows = contenders(blocks, [part.eligible(allowed) for part in self.parts], vectors[0], depth)
        pairs = list(zip(blocks, rows, strict=True))
        keys = np.concatenate([block.keys[each] for block, each in pairs])
        cosines = (
            np.concatenate([block.best(vectors[0], each, 1)[1][:, 0] for block, each in pairs]) / STEPS**2
        )
        return Ranking.of(keys[cosines > -np.inf], cosines[cosines > -np.inf], depth)

    def expanded(self, query: Signature, keys: np.ndarray, weights: np.ndarray) -> Signature:
        return self.moved(query, query, keys, weights, boxed=True)

    def moved(
        self, query: Signature, guide: Signature, keys: np.ndarray, weights: np.ndarray, *, boxed: bool
    ) -> Signature:
        moved = query.arrays["vectors"][0] / STEPS + weights @ self._matched(guide, keys)
        return replace(_asking(moved), misfit=query.misfit)

    def centre(self, keys: np.ndarray) -> Signature | None:
        firsts = [block.vectors[block.bounds[rows]] for block, rows, _ in self._held(keys)]
        return _asking(np.vstack(firsts).sum(axis=0)) if firsts else None

    def similarities(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        vectors = self._matched(query, keys)
        return vectors @ vectors.T

    def locate(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        frames = np.zeros((len(keys), CANDIDATES, 4), np.float32)
        cosines = np.full((len(keys), CANDIDATES), -np.inf, np.float32)
        for block, rows, asked in self._held(keys):
            places, products = block.best(query.arrays["vectors"][0], rows, CANDIDATES)
            frames[asked], cosines[asked] = block.frames[places], products / STEPS**2
        return consensus(frames / FRAME_STEPS, cosines)

    def _matched(self, query: Signature, keys: np.ndarray) -> np.ndarray:
        """(n, dimensions): the unit vector of each image's best region; zero if it has none."""
        vector = query.arrays["vectors"][0]
        matched = np.zeros((len(keys), len(vector)), np.float32)
        for block, rows, asked in self._held(keys):
            matched[asked] = block.vectors[block.best(vector, rows, 1)[0][:, 0]]
        return unit(matched)

    def _held(self, keys: np.ndarray) -> Iterator[tuple[VectorRows, np.ndarray, np.ndarray]]:
        """Each block that has regions of these images, the images' rows there, and their places in `keys`."""
        for part in self.parts:
            rows, asked = part.find(keys)
            if (described := part.block.described(rows)).any():
                yield part.block, rows[described], asked[described]
