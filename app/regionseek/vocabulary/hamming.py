"""Hamming embedding (Jegou, Douze and Schmid, 2008): a keypoint is a word, and 64 bits that place it there.

A thousand words cannot tell a small crop from chance; words with bits can. The word and the first 32 bits
come from the half of a descriptor that a mirror keeps, and the other 32 from the half that it negates.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from regionseek.index.base import Index
from regionseek.index.code_lists import BITS
from regionseek.index.codes import Codes
from regionseek.values import Arrays, Regions, Signature
from regionseek.vision.geometry.mirror import folded
from regionseek.vocabulary.clustering import kmeans
from regionseek.vocabulary.encoder import Encoder

SAMPLES_PER_WORD = 20


@dataclass(frozen=True)
class Hamming(Encoder):
    index: ClassVar[type[Index]] = Codes

    descriptor: Literal["rootsift"] = "rootsift"
    size: Annotated[int, Field(ge=1, le=32_768)] = 1024
    """Words. A search reads about one posting in `size` for each of the query's keypoints."""

    def fit(self, sample: Sequence[Regions]) -> Arrays:
        # The row of zeros gives a collection of blank pictures one word.
        descriptors = np.vstack(
            [np.zeros((1, 128), np.uint8), *(each.traits[self.descriptor] for each in sample)]
        )
        chosen = np.random.default_rng(0).permutation(len(descriptors))[: self.size * SAMPLES_PER_WORD]
        kept, negated = folded(descriptors[chosen])
        words = len(kept) // SAMPLES_PER_WORD
        centres = kmeans(kept, words) if words > 1 else kept.mean(axis=0, keepdims=True)
        residuals = kept - centres[_nearest(kept, centres)]
        return {"centres": centres, "kept_axes": _axes(residuals), "negated_axes": _axes(negated)}

    def encode(self, fitted: Arrays, bags: Sequence[Regions]) -> list[Signature]:
        return [self._encoded(fitted, regions) for regions in bags]

    def _encoded(self, fitted: Arrays, regions: Regions) -> Signature:
        kept, negated = folded(regions.traits[self.descriptor])
        words = _nearest(kept, fitted["centres"])
        residuals = kept - fitted["centres"][words]
        bits = np.hstack([residuals @ fitted["kept_axes"], negated @ fitted["negated_axes"]]) > 0
        arrays: Arrays = {"words": words.astype(np.uint16), "codes": np.packbits(bits, axis=1)}
        misfit = float(np.square(residuals).sum() / max(np.square(kept).sum(), 1e-9))
        return Signature(arrays, misfit)


def _nearest(samples: np.ndarray, centres: np.ndarray) -> np.ndarray:
    closeness = samples @ centres.T
    closeness -= np.einsum("ij,ij->i", centres, centres) / 2
    return closeness.argmax(axis=1)


def _axes(samples: np.ndarray) -> np.ndarray:
    """The principal axes, turned at random so that every bit carries the same share of the variance."""
    principal = np.linalg.eigh(samples.T @ samples).eigenvectors[:, -BITS // 2 :]
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(BITS // 2, BITS // 2))).Q
    return (principal @ turn).astype(np.float32)
