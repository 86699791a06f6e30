"""Centring, principal axes and partial whitening (Jegou and Chum, 2012), shrunk for small samples."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field
from scipy.linalg import eigh

from regionseek.values import Arrays, unit

MEAN_PRIOR = 3
"""The mean is shrunk as if by this many more images at the origin: that of a few would be their content."""
VARIANCE_PRIOR = 30
"""Every axis is given the variance that this many more images, spread evenly, would bring."""
MOST_ROWS = 12_000


@dataclass(frozen=True)
class Projection:
    __pydantic_config__ = ConfigDict(extra="forbid")

    descriptor: str
    dimensions: Annotated[int, Field(ge=1, le=1024)] = 128
    whitening: Annotated[float, Field(ge=0, le=1)] = 0.0
    """At 1 all axes count alike, which favours the particular thing; at 0 the kind of thing prevails."""
    weight: Annotated[float, Field(gt=0, le=1000)] = 1.0
    """Its share of a similarity, beside the projections that it is joined to."""

    def learn(self, vectors: np.ndarray, images: int) -> Arrays:
        """`vectors` is (n, width), from this many `images`."""
        vectors = unit(vectors[np.random.default_rng(0).permutation(len(vectors))[:MOST_ROWS]])
        mean = vectors.sum(axis=0) / max(len(vectors), 1) * (images / (images + MEAN_PRIOR))
        vectors -= mean
        # NumPy would work in float64, which takes twice as long.
        variances, axes = eigh(vectors.T @ vectors, driver="evd")
        variances = variances.clip(0) / variances.mean().clip(1e-12) + VARIANCE_PRIOR / images
        scales = (variances ** (-self.whitening / 2))[: -self.dimensions - 1 : -1]
        return {"mean": mean, "axes": axes[:, : -self.dimensions - 1 : -1].copy(), "scales": scales}


def projected(fitted: Arrays, vectors: np.ndarray, centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors, and the share of each one's energy that the axes miss. `centred` is (n,) bool."""
    residuals = unit(unit(vectors) - np.outer(centred, fitted["mean"]))
    along = residuals @ fitted["axes"]
    return unit(along * fitted["scales"]), (1 - np.square(along).sum(axis=1)).clip(0)
