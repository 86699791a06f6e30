"""A mirror only permutes a SIFT descriptor's bins, so one description serves for both hands."""

import numpy as np

# The bins are 4 rows x 4 columns x 8 directions, laid along the keypoint's own direction.
BINS = np.arange(128).reshape(4, 4, 8)
UPPER = BINS[:2].ravel()
MIRRORED = BINS[:1:-1, :, -np.arange(8)].ravel()


def folded(descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n, 128) descriptors as two (n, 64) float32 halves: one that a mirror keeps, and one that it negates.

    Side by side they have unit length, and the same cosines as the descriptors.
    """
    upper, lower = (descriptors.take(bins, axis=1).astype(np.float32) for bins in (UPPER, MIRRORED))
    squares = np.einsum("ij,ij->i", upper, upper) + np.einsum("ij,ij->i", lower, lower)
    scale = 1 / np.sqrt(2 * squares.clip(1))[:, None]
    return (upper + lower) * scale, (upper - lower) * scale
