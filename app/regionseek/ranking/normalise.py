"""Puts several systems' rankings side by side, on one scale."""

from collections.abc import Sequence

import numpy as np

from regionseek.values import Ranking

LEAST_DEVIATION = 0.02
"""Systems score on a scale of 0 to 1, where differences far below this are noise and must stay small."""


def normalised(scores: np.ndarray, exhausted: bool = False) -> np.ndarray:
    """Each score's lead over the images that the list leaves out, in standard deviations of the list.

    Those count as its last image, or as 0 if the list is `exhausted`: it ended for lack of matches. Unlike
    min-max, this lets a system that singles out a few images outvote one whose scores fall evenly.
    """
    last = scores.min()
    baseline = min(last, 0) if exhausted or last == scores.max() else last
    return (scores.astype(np.float64) - baseline) / max(scores.std(dtype=np.float64), LEAST_DEVIATION)


def tabulated(rankings: Sequence[Ranking]) -> tuple[np.ndarray, np.ndarray]:
    """Every key of these rankings, rising, and their normalised scores: (rankings, keys), NaN if left out."""
    keys, columns = np.unique(np.concatenate([ranking.keys for ranking in rankings]), return_inverse=True)
    lengths = [len(ranking) for ranking in rankings]
    scores = [normalised(ranking.scores, len(ranking) < max(lengths)) for ranking in rankings]
    table = np.full((len(rankings), len(keys)), np.nan)
    table[np.repeat(np.arange(len(rankings)), lengths), columns] = np.concatenate(scores)
    return keys, table


def shares(rankings: Sequence[Ranking], weights: Sequence[float]) -> list[np.ndarray]:
    """For each ranking, its part of each of its images' weighted, normalised scores.

    An image that is last wherever it stands has only zeros, and then the weights alone are shared out.
    """
    if not rankings:
        return []
    keys, table = tabulated(rankings)
    parts = np.where(np.nansum(table, axis=0) > 0, table, table + 1) * np.array(weights)[:, None]
    parts /= np.nansum(parts, axis=0)
    return [row[np.searchsorted(keys, ranking.keys)] for row, ranking in zip(parts, rankings, strict=True)]
