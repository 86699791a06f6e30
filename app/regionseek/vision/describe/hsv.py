"""Colour: 16 hues x 3 saturations x 4 values, and 16 greys for the pixels whose hue would be noise."""

import cv2
import numpy as np

GREYS = 16
LEAST_CHROMA = 14


def hsv(pixels: np.ndarray) -> tuple[np.ndarray, int]:
    hue, saturation, value = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL))
    # The half step wraps around, which puts all reds into one bin.
    colours = GREYS + (hue + 8) // 16 * 12 + saturation // 86 * 4 + value // 64
    coloured = saturation.astype(np.uint16) * value >= LEAST_CHROMA * 256
    return colours * coloured + value // 16 * ~coloured, GREYS + 16 * 3 * 4
