"""Rules that turn several systems' scores into one. The Comb* rules are those of Fox and Shaw, 1994.

A rule takes `scores`, (systems, images), normalised and NaN where a system left an image out, and `weights`,
(systems,). It returns (images,). Every image has a score from one system at least.
"""

from collections.abc import Callable

import numpy as np

Fusion = Callable[[np.ndarray, np.ndarray], np.ndarray]

RRF_OFFSET = 60


def combsum(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.nansum(scores * weights[:, None], axis=0)


def combmnz(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return combsum(scores, weights) * _votes(scores)


def combanz(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return combsum(scores, weights) / _votes(scores)


def combmax(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.nanmax(scores * weights[:, None], axis=0)


def combmin(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.nanmin(scores * weights[:, None], axis=0)


def combmed(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.nanmedian(scores * weights[:, None], axis=0)


def borda(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighted Borda-fuse (Aslam and Montague, 2001). Images that a system left out share its last points."""
    candidates, missing = scores.shape[1], np.isnan(scores)
    leftovers = (missing.sum(axis=1, keepdims=True) + 1) / 2
    return combsum(np.where(missing, leftovers, candidates - _ranks(scores) + 1), weights)


def rrf(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Reciprocal rank fusion (Cormack, Clarke and Buettcher, 2009)."""
    return combsum(1 / (RRF_OFFSET + _ranks(scores)), weights)


def _ranks(scores: np.ndarray) -> np.ndarray:
    """From 1, and NaN if left out. Equal scores share their mean rank, so that upload order plays no part."""
    ranks = np.empty_like(scores)
    for row, order, falling in zip(ranks, np.argsort(-scores), np.sort(-scores), strict=True):
        row[order] = (falling.searchsorted(falling, "left") + falling.searchsorted(falling, "right") + 1) / 2
    return np.where(np.isnan(scores), np.nan, ranks)


def _votes(scores: np.ndarray) -> np.ndarray:
    return np.count_nonzero(~np.isnan(scores), axis=0)


FUSIONS: dict[str, Fusion] = {
    "combsum": combsum,
    "combmnz": combmnz,
    "combanz": combanz,
    "combmax": combmax,
    "combmin": combmin,
    "combmed": combmed,
    "borda": borda,
    "rrf": rrf,
}
