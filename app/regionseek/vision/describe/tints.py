"""The colours of coarse regions: 12 hues at two saturations, and 4 greys, whatever the exposure."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

SIDE = 64
HUES, GREYS = 12, 4
FULL_SATURATION = 0.75


def tints(pixels: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """(n, 28) square roots of each bin's share, for n masks of any square grid.

    A coarse mask's rim is mostly background, so its core counts for much more.
    """
    grid = masks.shape[1]
    spread = gaussian_filter1d(
        np.eye(grid, dtype=np.float32).repeat(SIDE // grid, axis=0), SIDE / grid / 1.6, 0
    )
    cores = (spread @ masks @ spread.T).reshape(len(masks), -1)
    histograms = (cores * cores * cores) @ _bins(
        cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    )
    return np.sqrt(histograms / histograms.sum(axis=1, keepdims=True))


def _bins(pixels: np.ndarray) -> np.ndarray:
    """(pixels, 28): each pixel is shared between the nearest bins."""
    degrees, saturation, value = cv2.cvtColor(pixels / np.float32(255), cv2.COLOR_RGB2HSV).reshape(-1, 3).T
    hues = _shared(degrees / 360, HUES + 1)
    hues[0] += hues[HUES]
    # In the dark, saturation is noise.
    grey, pale, vivid = _shared(saturation * value / (value + 0.05) / FULL_SATURATION, 3)
    greys = _shared(value / max(np.percentile(value, 95), 0.1), GREYS)
    return np.vstack([grey * greys, pale * hues[:HUES], vivid * hues[:HUES]]).T


def _shared(levels: np.ndarray, bins: int) -> np.ndarray:
    places = np.arange(bins, dtype=np.float32)[:, None]
    return (1 - np.abs(levels.clip(0, 1) * (bins - 1) - places)).clip(0)
