"""Rules that turn several systems' scores into one. The Comb* rules are those of Fox and Shaw, 1994.

A rule takes `scores`, (systems, images), normalised and NaN where a system left an image out, and `weights`,
(systems,). It returns (images,). Every image has a score from one system at least.
"""

from collections.abc import Callable

import numpy as np

Fusion = Callable[[np.ndarray, np.ndarray], np.ndarray]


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


def _votes(scores: np.ndarray) -> np.ndarray:
    return np.count_nonzero(~np.isnan(scores), axis=0)


FUSIONS: dict[str, Fusion] = {
    "combsum": combsum,
    "combmnz": combmnz,
    "combanz": combanz,
    "combmax": combmax,
    "combmin": combmin,
    "combmed": combmed,
}
