"""All cosines among a few hundred bags of words, at a fraction of the cost of a dense product."""

import numba
import numpy as np

BLOCK = 64
"""This many images at a time are made dense, word by word, so that they stay in the cache."""


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def cosines(
    words: np.ndarray, weights: np.ndarray, lengths: np.ndarray, places: np.ndarray, size: int
) -> np.ndarray:
    """(size, size) float32. Bag i owns the next `lengths[i]` entries, and row and column `places[i]`."""
    result = np.zeros((size, size), np.float32)
    if not len(words):
        return result
    ends = np.cumsum(lengths)
    starts = ends - lengths
    units = _unit_length(weights, starts, ends)
    dense, sums = np.empty((words.max() + 1, BLOCK), np.float32), np.empty(BLOCK, np.float32)
    for first in range(0, len(lengths), BLOCK):
        last = min(first + BLOCK, len(lengths))
        dense[:] = 0
        for bag in range(first, last):
            for entry in range(starts[bag], ends[bag]):
                dense[words[entry], bag - first] = units[entry]
        for bag in range(last):
            _multiply(words[starts[bag] : ends[bag]], units[starts[bag] : ends[bag]], dense, sums)
            for other in range(first, last):
                result[places[bag], places[other]] = result[places[other], places[bag]] = sums[other - first]
    return result


@numba.njit(inline="always")
def _unit_length(weights: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    units = weights.copy()
    for bag in range(len(starts)):
        own = units[starts[bag] : ends[bag]]
        own /= np.sqrt((own * own).sum())
    return units


@numba.njit(inline="always")
def _multiply(words: np.ndarray, weights: np.ndarray, dense: np.ndarray, sums: np.ndarray) -> None:
    sums[:] = 0
    for entry in range(len(words)):
        row, weight = dense[words[entry]], weights[entry]
        for column in range(len(sums)):
            sums[column] += weight * row[column]
