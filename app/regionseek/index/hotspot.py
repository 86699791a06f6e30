"""Where in an image the words that match a query gather."""

import numba
import numpy as np

REACH = 0.12
"""Votes support each other over about this share of the image's side."""


@numba.njit(cache=True, nogil=True)
def hotspots(frames: np.ndarray, votes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A frame for each image, NaN if it has no vote. Each owns the next `lengths` of `frames` and `votes`."""
    found = np.full((len(lengths), 4), np.nan)
    start = 0
    for image, length in enumerate(lengths):
        cast = start + np.flatnonzero(votes[start : start + length])
        if len(cast):
            found[image] = _hotspot(frames[cast], votes[cast])
        start += length
    return found


@numba.njit(cache=True, nogil=True)
def _hotspot(frames: np.ndarray, votes: np.ndarray) -> np.ndarray:
    x, y = (frames[:, 0] + frames[:, 2]) / 2, (frames[:, 1] + frames[:, 3]) / 2
    best = np.zeros_like(votes)
    for centre in range(len(votes)):
        support = votes * np.maximum(1 - ((x - x[centre]) ** 2 + (y - y[centre]) ** 2) / (2 * REACH) ** 2, 0)
        if support.sum() > best.sum():
            best = support
    return (frames * best.reshape(-1, 1)).sum(axis=0) / best.sum()
