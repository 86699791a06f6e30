"""Texture: uniform local binary patterns of each pixel's 8 neighbours (Ojala and others, 2002)."""

import cv2
import numpy as np

RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))
MARGIN = 2
"""A neighbour must be this many grey levels brighter. With the blur, this keeps JPEG noise out."""


def _bins() -> np.ndarray:
    """A bin for each of the 58 patterns with two changes at most around the ring, and bin 0 for the rest."""
    patterns = np.arange(256, dtype=np.uint8)
    uniform = np.bitwise_count(patterns ^ (patterns << 1 | patterns >> 7)) <= 2
    return (np.cumsum(uniform) * uniform).astype(np.uint8)


BINS = _bins()


def lbp(pixels: np.ndarray) -> tuple[np.ndarray, int]:
    grey = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), (3, 3), 0)
    padded = cv2.copyMakeBorder(grey, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    rows, columns = grey.shape
    patterns, thresholds = np.zeros(grey.shape, np.uint8), grey.astype(np.uint16) + MARGIN
    for y, x in RING:
        patterns += patterns + (padded[y : y + rows, x : x + columns] >= thresholds)
    return cv2.LUT(patterns, BINS), 59
