"""Colour: hue, saturation and value in 8 x 4 x 4 even bins."""

import cv2
import numpy as np


def hsv(pixels: np.ndarray) -> tuple[np.ndarray, int]:
    hue, saturation, value = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL))
    return hue // 32 * 16 + saturation // 64 * 4 + value // 64, 128
