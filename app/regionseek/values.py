"""The values that pass from stage to stage: picture, regions, signature, ranking.

Inside the service every position is a *frame*: `left, top, right, bottom` as shares, from 0 to 1, of the
upright picture's width and height. Pixels appear only at the edge, in `regionseek.box.Box`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

Frame = tuple[float, float, float, float]
Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Picture:
    """What a viewer shows: upright, opaque and in sRGB, perhaps at reduced size."""

    pixels: np.ndarray
    """(rows, columns, 3) uint8, RGB."""
    width: int
    """Of the whole upright original, even if `pixels` is a crop. So is `height`."""
    height: int
    media_type: str
    pages: int = 1
    """How many the file has. They are counted only when its first page is decoded whole."""


@dataclass(frozen=True)
class Regions:
    """One extractor's bag of n regions of one picture; n may be 0.

    The arrays are stored as they are, so an extractor returns them in their most compact type, and
    stored regions equal fresh ones.
    """

    frames: np.ndarray
    """(n, 4) float16."""
    areas: np.ndarray
    """(n,) float16 or float32: each region's share of the picture."""
    traits: Arrays
    """Arrays of n rows, by name: the descriptors, and whatever else a region has, such as an angle."""
    context: Arrays = field(default_factory=dict)
    """Arrays about the picture as a whole, of any shape."""

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        traits = {name: trait[rows] for name, trait in self.traits.items()}
        return replace(self, frames=self.frames[rows], areas=self.areas[rows], traits=traits)


@dataclass(frozen=True)
class Signature:
    """One picture, or one query, as one system sees it. Stored as it is, like `Regions`."""

    arrays: Arrays
    """What they mean is between an encoder and its kind of index."""
    misfit: float = 0.0
    """The share of these regions that the encoder misses. A rising mean shows that a collection drifts."""


@dataclass(frozen=True)
class Ranking:
    """Images, best first; equal scores are in order of key."""

    keys: np.ndarray
    """(n,) int64."""
    scores: np.ndarray
    """(n,) float32."""
    frames: np.ndarray | None = None
    """(n, 4) float32: where the match lies in each image, NaN if nowhere in particular."""

    @classmethod
    def of(cls, keys: np.ndarray, scores: np.ndarray, depth: int | None = None) -> Self:
        """The best `depth` of these images, or all, in order."""
        scores = scores.astype(np.float32)
        if depth is not None and depth < len(keys):
            contenders = scores >= np.partition(scores, -depth)[-depth]
            keys, scores = keys[contenders], scores[contenders]
        order = np.lexsort((keys, -scores))[:depth]
        return cls(keys[order], scores[order])

    def __len__(self) -> int:
        return len(self.keys)

    def scores_of(self, keys: np.ndarray) -> np.ndarray:
        """0 for the images that it leaves out."""
        if not len(self):
            return np.zeros(len(keys), np.float32)
        order = np.argsort(self.keys)
        rows = order.take(np.searchsorted(self.keys, keys, sorter=order), mode="clip")
        return np.where(self.keys[rows] == keys, self.scores[rows], 0)


NOTHING = Ranking(np.empty(0, np.int64), np.empty(0, np.float32))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Float32, of length 1 along the last axis. Zero stays zero."""
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors)).clip(1e-12)[..., None]


def read_only(array: np.ndarray) -> np.ndarray:
    """A view. Numba would compile a loop once for mapped arrays, and again for those that can be written."""
    view = array.view()
    view.flags.writeable = False
    return view
