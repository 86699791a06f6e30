"""Measures every segment of a picture in one pass over its pixels."""

import numba
import numpy as np

ROOT_SCALE = 24
"""Finer steps would only record sampling noise, which does not compress."""


def root_histograms(labels: np.ndarray, bins: np.ndarray, size: int) -> np.ndarray:
    """(segments, size) uint8: square roots of each bin's share, so that their distance is Hellinger's.

    `bins` is (rows, columns), a whole number of times as high and as wide as `labels`.
    """
    counts = _counts(labels, bins, size)
    return np.rint(np.sqrt(counts / counts.sum(axis=1, keepdims=True)) * ROOT_SCALE).astype(np.uint8)


@numba.njit(cache=True, nogil=True)
def _counts(labels: np.ndarray, bins: np.ndarray, size: int) -> np.ndarray:
    counts = np.zeros((labels.max() + 1, size), np.float32)
    zoom = len(bins) // len(labels)
    for y in range(len(bins)):
        row = labels[y // zoom]
        for offset in range(zoom):
            for x in range(len(row)):
                counts[np.uint32(row[x]), bins[y, x * zoom + offset]] += 1
    return counts


@numba.njit(cache=True, nogil=True)
def extents(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each segment's frame, (segments, 4), and its share of the picture, (segments,)."""
    rows, columns = labels.shape
    frames, areas = np.zeros((labels.max() + 1, 4)), np.zeros(labels.max() + 1)
    frames[:, 0], frames[:, 1] = columns, rows
    for y in range(rows):
        for x in range(columns):
            label = np.uint32(labels[y, x])
            frames[label, 0], frames[label, 1] = min(frames[label, 0], x), min(frames[label, 1], y)
            frames[label, 2], frames[label, 3] = max(frames[label, 2], x + 1), y + 1
            areas[label] += 1
    return frames / np.array([columns, rows, columns, rows]), areas / labels.size
