"""Colour moment invariants of keypoints' patches, after Mindru and others (2004). This set of 21 is our own.

Each band of a patch is standardised to z, which takes out its gain and offset. With u for either axis of the
patch, the values are the means of z_K z_L for K < L, of u z_K, and of u z_K z_L for K <= L.
"""

import cv2
import numpy as np

SAMPLES = 16
"""Along each side of a patch."""
LEAST_DEVIATION = 0.5
"""In levels. A flatter band holds only rounding noise, which must stay small."""

_steps = (np.arange(SAMPLES, dtype=np.float32) + 0.5) / SAMPLES - 0.5
PLACES = np.stack(np.meshgrid(_steps, _steps)).reshape(2, -1)
"""(2, samples): along and across the keypoint's direction, as shares of the patch's side."""


def patches(pixels: np.ndarray, centres: np.ndarray, sides: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """(n, samples, 3) from n squares: (n, 2) x and y, (n,) sides in pixels, and (n,) clockwise radians."""
    if not len(centres):
        return np.empty((0, SAMPLES**2, 3), np.float32)
    turned = np.outer(sides * np.exp(1j * angles), PLACES[0] + 1j * PLACES[1])
    places = (centres[:, None] + np.stack([turned.real, turned.imag], axis=-1)).astype(np.float32)
    smooth = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), 1)
    return cv2.remap(
        smooth, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )


def invariants(patches: np.ndarray) -> np.ndarray:
    """(n, 21), each between -2 and 2."""
    bands = np.ascontiguousarray(patches.transpose(0, 2, 1))
    z = (bands - bands.mean(axis=2, keepdims=True)) / bands.std(axis=2, keepdims=True).clip(LEAST_DEVIATION)
    first, second = np.triu_indices(3)
    products = z[:, first] * z[:, second]
    along, across = PLACES / PLACES.std() / PLACES.shape[1]
    correlations = products[:, first < second].mean(axis=2)
    return np.hstack([correlations, z @ along, z @ across, products @ along, products @ across])
