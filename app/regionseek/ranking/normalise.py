"""Puts several systems' rankings side by side, on one scale."""

from collections.abc import Sequence

import numpy as np

from regionseek.values import Ranking


def normalised(scores: np.ndarray) -> np.ndarray:
    """Each score's lead over the list's last, in standard deviations of the list; all 1 if they are equal.

    Unlike min-max, this lets a system that singles out a few images outvote one whose scores are flat.
    """
    lead = scores.astype(np.float64) - scores.min()
    return lead / lead.std() if lead.any() else np.ones_like(lead)


def tabulated(rankings: Sequence[Ranking]) -> tuple[np.ndarray, np.ndarray]:
    """Every key of these rankings, rising, and their normalised scores: (rankings, keys), NaN if left out."""
    keys = np.unique(np.concatenate([ranking.keys for ranking in rankings]))
    table = np.full((len(rankings), len(keys)), np.nan)
    for row, ranking in zip(table, rankings, strict=True):
        row[np.searchsorted(keys, ranking.keys)] = normalised(ranking.scores)
    return keys, table
