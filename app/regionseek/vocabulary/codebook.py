"""What bags of words and bags of phrases share: words that are learned by clustering descriptors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from regionseek.index.bags import signature
from regionseek.index.base import Index
from regionseek.index.postings import Postings
from regionseek.values import Arrays, Regions, Signature
from regionseek.vocabulary.clustering import kmeans
from regionseek.vocabulary.encoder import Encoder
from regionseek.vocabulary.one_pass import one_pass


@dataclass(frozen=True)
class Codebook(Encoder):
    index: ClassVar[type[Index]] = Postings

    size: Annotated[int, Field(ge=1, le=32_768)] = 1000
    clustering: Literal["kmeans", "one-pass"] = "kmeans"
    rho: PositiveFloat | None = None
    """For one pass: the distance that opens a cluster, as a share of the descriptors' length. None: never."""
    samples_per_word: Annotated[int, Field(ge=2)] = 10

    def fit(self, sample: Sequence[Regions]) -> Arrays:
        centres = self._sampled(sample, self.size * self.samples_per_word)
        if len(centres) > self.size:
            centres = self._clustered(centres)
        return {"centres": np.ascontiguousarray(centres.T), "offsets": np.square(centres).sum(axis=1) / 2}

    def _sampled(self, sample: Sequence[Regions], most: int) -> np.ndarray:
        """Distinct descriptors in random order: (n, d) float32."""
        filled = [regions.traits[self.descriptor] for regions in sample if regions]
        if not filled:
            return np.empty((0, 0), np.float32)
        descriptors = np.concatenate(filled)
        chosen = np.random.default_rng(0).permutation(len(descriptors))[:most]
        distinct = {descriptors[row].tobytes(): row for row in chosen.tolist()}
        return descriptors[list(distinct.values())].astype(np.float32)

    def _clustered(self, samples: np.ndarray) -> np.ndarray:
        if self.clustering == "kmeans":
            return kmeans(samples, self.size)
        length = float(np.linalg.norm(samples, axis=1).mean())
        return one_pass(samples, self.size, np.inf if self.rho is None else self.rho * length)


def nearest_words(fitted: Arrays, descriptors: np.ndarray) -> tuple[np.ndarray, float]:
    """Each descriptor's word, and their squared distance as a share of the descriptors' squared length."""
    used = descriptors.any(axis=0)  # A picture holds only half of all colours.
    closeness = descriptors[:, used] @ (fitted["centres"] if used.all() else fitted["centres"][used])
    closeness -= fitted["offsets"]
    nearest = closeness.argmax(axis=1)
    explained = 2 * closeness[np.arange(len(nearest)), nearest].sum()
    return nearest, max(1 - float(explained / max(np.square(descriptors).sum(), 1e-9)), 0)


def wordless(regions: Regions) -> Signature:
    """For a picture without regions, or a codebook without words."""
    return signature(np.empty(0), np.empty(0), np.empty((0, 4)), misfit=float(bool(regions)))
