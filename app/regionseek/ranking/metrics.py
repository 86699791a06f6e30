"""How good one ranking is.

`hits` is (n,) bool: which of the ranked images are relevant, best first. `relevant` counts all the relevant
images, so one that the ranking leaves out counts as never found.
"""

import numpy as np

RECALLS = np.arange(21) / 20
"""The levels at which a precision-recall curve is given."""


def average_precision(hits: np.ndarray, relevant: int) -> float:
    return float(_precisions(hits).sum() / relevant)


def precision_at(hits: np.ndarray, k: int) -> float:
    return float(np.count_nonzero(hits[:k]) / k)


def precision_recall(hits: np.ndarray, relevant: int) -> np.ndarray:
    """For each of `RECALLS`, the best precision at that recall or beyond: TREC's interpolation."""
    precisions = _precisions(hits)
    best_from_here = np.maximum.accumulate(np.append(precisions, 0)[::-1])[::-1]
    return best_from_here[np.searchsorted(np.arange(1, len(precisions) + 1) / relevant, RECALLS)]


def overlap(ours: np.ndarray, theirs: np.ndarray) -> float:
    """Intersection over union of two frames."""
    shared = (np.minimum(ours[2:], theirs[2:]) - np.maximum(ours[:2], theirs[:2])).clip(0).prod()
    return float(shared / ((ours[2:] - ours[:2]).prod() + (theirs[2:] - theirs[:2]).prod() - shared))


def _precisions(hits: np.ndarray) -> np.ndarray:
    """At each relevant hit."""
    ranks = np.flatnonzero(hits) + 1
    return np.arange(1, len(ranks) + 1) / ranks
