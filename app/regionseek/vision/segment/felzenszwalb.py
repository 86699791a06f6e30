"""Graph-based segmentation (Felzenszwalb and Huttenlocher, 2004), at several scales from one sort."""

from collections.abc import Sequence

import cv2
import numba
import numpy as np

SIGMA = 0.8
STEPS_PER_LEVEL = 128
"""Edges are sorted to this fraction of a colour level, so that the largest distance fits 16 bits."""


def felzenszwalb(pixels: np.ndarray, scales: Sequence[float], smallest: int) -> list[np.ndarray]:
    """Labels, (rows, columns), for each scale: the paper's k, with colours from 0 to 255."""
    smooth = cv2.GaussianBlur(pixels.astype(np.float32), (7, 7), SIGMA, borderType=cv2.BORDER_REFLECT)
    ends, weights = _edges(smooth)
    # On 16-bit keys NumPy's stable sort is a counting (radix) sort.
    order = np.argsort((weights * STEPS_PER_LEVEL).astype(np.uint16), kind="stable")
    ends, weights = ends.take(order, axis=0), weights[order]
    rows, columns = pixels.shape[:2]
    return [
        _segments(ends, weights, rows * columns, float(k), smallest).reshape(rows, columns) for k in scales
    ]


@numba.njit(cache=True, nogil=True)
def _edges(smooth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of 8-connected pixels, (n, 2), and their distance in colour, (n,)."""
    rows, columns = smooth.shape[:2]
    ends, weights = np.empty((4 * rows * columns, 2), np.uint32), np.empty(4 * rows * columns, np.float32)
    count = 0
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
        for y in range(rows - down):
            for x in range(max(-across, 0), columns - max(across, 0)):
                squares = np.float32(0)
                for band in range(3):
                    squares += (smooth[y, x, band] - smooth[y + down, x + across, band]) ** 2
                ends[count, 0], ends[count, 1] = y * columns + x, (y + down) * columns + x + across
                weights[count] = np.sqrt(squares)
                count += 1
    return ends[:count], weights[:count]


@numba.njit(cache=True, nogil=True)
def _segments(ends: np.ndarray, weights: np.ndarray, count: int, scale: float, smallest: int) -> np.ndarray:
    parents, sizes = np.arange(count, dtype=np.uint32), np.ones(count, np.uint32)
    tolerances = np.full(count, scale, np.float32)
    refused, refusals = np.empty(len(ends), np.uint32), 0
    for edge in range(len(ends)):
        a, b = _root(parents, ends[edge, 0]), _root(parents, ends[edge, 1])
        if a == b:
            continue
        if weights[edge] < min(tolerances[a], tolerances[b]):
            root = _joined(parents, sizes, a, b)
            tolerances[root] = weights[edge] + scale / sizes[root]
        elif min(sizes[a], sizes[b]) < smallest:
            refused[refusals] = edge
            refusals += 1
    for edge in refused[:refusals]:
        a, b = _root(parents, ends[edge, 0]), _root(parents, ends[edge, 1])
        if a != b and min(sizes[a], sizes[b]) < smallest:
            _joined(parents, sizes, a, b)
    labels = np.cumsum(parents == np.arange(count)) - 1
    for pixel in range(count):
        labels[pixel] = labels[_root(parents, np.uint32(pixel))]
    return labels.astype(np.int32)


@numba.njit(inline="always")
def _root(parents: np.ndarray, pixel: np.uint32) -> np.uint32:
    # Two steps nearly always reach the root, and taking them blindly spares a branch that predicts badly.
    root = parents[parents[pixel]]
    while parents[root] != root:
        root = parents[root]
    parents[pixel] = root
    return root


@numba.njit(inline="always")
def _joined(parents: np.ndarray, sizes: np.ndarray, a: np.uint32, b: np.uint32) -> np.uint32:
    root, child = (a, b) if sizes[a] >= sizes[b] else (b, a)
    parents[child] = root
    sizes[root] += sizes[child]
    return root
