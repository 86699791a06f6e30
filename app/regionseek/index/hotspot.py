"""Where in an image the words that match a query gather."""

import numba
import numpy as np

REACH = 0.4
"""Two votes support each other if their frames, as points of four coordinates, are nearer than this."""
STRAY = 0.1
"""The share of the support that may jut out of each side of the result."""


@numba.njit(cache=True, nogil=True)
def hotspots(frames: np.ndarray, votes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """A frame for each image, NaN if it has no vote. Each owns the next `lengths` of `frames` and `votes`."""
    found = np.full((len(lengths), 4), np.nan, np.float32)
    start = 0
    for image, length in enumerate(lengths):
        cast = start + np.flatnonzero(votes[start : start + length])
        if len(cast):
            found[image] = _hotspot(frames[cast], votes[cast])
        start += length
    return found


@numba.njit(cache=True, nogil=True)
def _hotspot(frames: np.ndarray, votes: np.ndarray) -> tuple[float, float, float, float]:
    """The frame around the vote with the most support, and its supporters."""
    best, support = np.zeros_like(votes), np.empty_like(votes)
    for centre in range(len(votes)):
        for other in range(len(votes)):
            distance = 0.0
            for side in range(4):
                distance += (frames[centre, side] - frames[other, side]) ** 2
            support[other] = votes[other] * max(1 - distance / REACH**2, 0)
        if support.sum() > best.sum():
            best[:] = support
    left, top, right, bottom = frames[:, 0], frames[:, 1], frames[:, 2], frames[:, 3]
    return _low(left, best), _low(top, best), -_low(-right, best), -_low(-bottom, best)


@numba.njit(cache=True, nogil=True)
def _low(values: np.ndarray, weights: np.ndarray) -> float:
    """The weighted quantile at `STRAY`."""
    remaining = STRAY * weights.sum()
    for row in np.argsort(values):
        remaining -= weights[row]
        if remaining <= 0:
            break
    return values[row]
