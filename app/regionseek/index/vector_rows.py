"""A block of regions' int8 vectors, image by image."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from regionseek.index.sketch import Sketch
from regionseek.values import Arrays, Signature, read_only

SKETCHED_IMAGES = 4096
"""A block of fewer is quicker to scan than to sketch."""


@dataclass(frozen=True)
class VectorRows:
    keys: np.ndarray
    bounds: np.ndarray
    """(images + 1,): where each image's regions start, and where the last one's end."""
    vectors: np.ndarray
    frames: np.ndarray
    sketch: Sketch | None = None

    @classmethod
    def of(cls, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        bounds = np.cumsum([0, *(len(each.arrays["vectors"]) for each in signatures)])
        vectors, frames = (
            np.concatenate([each.arrays[n] for each in signatures]) for n in ("vectors", "frames")
        )
        return cls(np.array(keys, np.int64), bounds, vectors, frames)

    def arrays(self) -> Arrays:
        """A sketch is slow to make, so only saved blocks have one."""
        arrays = {name: getattr(self, name) for name in ("keys", "bounds", "vectors", "frames")}
        if min(len(self.keys), len(self.vectors)) >= SKETCHED_IMAGES:
            owners = np.arange(len(self.keys)).repeat(np.diff(self.bounds))
            arrays["sketch"] = Sketch.of(self.vectors, owners).saved
        return arrays

    @classmethod
    def restored(cls, arrays: Arrays) -> Self:
        sketch = Sketch(arrays["sketch"]) if "sketch" in arrays else None
        return cls(arrays["keys"], arrays["bounds"], arrays["vectors"], arrays["frames"], sketch)

    def described(self, rows: np.ndarray) -> np.ndarray:
        """Which of these images have a region."""
        return self.bounds[rows + 1] > self.bounds[rows]

    def best(self, vector: np.ndarray, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """(n, count) each: these images' best regions, and their products, which are -inf past the last."""
        return _best(read_only(self.vectors), read_only(self.bounds), rows, vector.astype(np.int16), count)


@numba.njit(cache=True, nogil=True)
def _best(
    vectors: np.ndarray, bounds: np.ndarray, rows: np.ndarray, asked: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """In whole numbers, which are the same in any part. FAISS would rank regions, and not images."""
    places, products = np.zeros((len(rows), count), np.int64), np.full((len(rows), count), -np.inf)
    for image, row in enumerate(rows):
        for region in range(bounds[row], bounds[row + 1]):
            vector, product, rank = vectors[region], np.int32(0), count
            for axis in range(len(asked)):
                product = np.int32(product + np.int32(vector[axis]) * np.int32(asked[axis]))
            while rank and product > products[image, rank - 1]:
                if rank < count:
                    places[image, rank], products[image, rank] = (
                        places[image, rank - 1],
                        products[image, rank - 1],
                    )
                rank -= 1
            if rank < count:
                places[image, rank], products[image, rank] = region, product
    return places, products
