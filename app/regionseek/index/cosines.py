"""All cosines among a few hundred bags of words, in a third of the time of a dense product."""

import numba
import numpy as np

STRIDE = 32
"""Rows are computed to a multiple of this length, which the vector units take whole."""


@numba.njit(cache=True, nogil=True)
def cosines(words: np.ndarray, weights: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(n, n) float32, where bag i is the entries from `starts[i]` to `ends[i]`. An empty bag gives zeros."""
    size = len(starts)
    result = np.zeros((size, size), np.float32)
    by_word = np.zeros((words.max() + 1 if len(words) else 0, size), np.float32)
    for bag in range(size):
        own, units = words[starts[bag] : ends[bag]], _unit_length(weights[starts[bag] : ends[bag]])
        for entry in range(len(own)):
            by_word[own[entry], bag] = units[entry]
        _multiply(own, units, by_word, result[bag, : (bag // STRIDE + 1) * STRIDE])
        for other in range(bag):
            result[other, bag] = result[bag, other]
    return result


@numba.njit(cache=True, nogil=True, fastmath={"reassoc"})
def _unit_length(weights: np.ndarray) -> np.ndarray:
    squares = np.float32(0)
    for entry in range(len(weights)):
        squares += weights[entry] * weights[entry]
    return weights / np.sqrt(squares)


@numba.njit(cache=True, nogil=True, fastmath={"contract"})
def _multiply(words: np.ndarray, weights: np.ndarray, rows: np.ndarray, sums: np.ndarray) -> None:
    """Adds these words' weighted rows to `sums`, four at a time to spare loads and stores."""
    spare = len(words) % 4
    for entry in range(spare):
        for column in range(len(sums)):
            sums[column] += weights[entry] * rows[words[entry], column]
    for entry in range(spare, len(words), 4):
        a, b, c, d = words[entry], words[entry + 1], words[entry + 2], words[entry + 3]
        p, q, r, s = weights[entry], weights[entry + 1], weights[entry + 2], weights[entry + 3]
        for column in range(len(sums)):
            sums[column] += (
                p * rows[a, column] + q * rows[b, column] + r * rows[c, column] + s * rows[d, column]
            )
