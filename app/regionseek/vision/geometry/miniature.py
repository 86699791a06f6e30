"""A picture's miniature: a small JPEG kept with its keypoints, so that verification never opens a file."""

import cv2
import numpy as np

from regionseek.values import Arrays

PIXELS = 16_000
QUALITY = 80


def resized(pixels: np.ndarray, area: int, most_enlargement: float = 1) -> np.ndarray:
    height, width = pixels.shape[:2]
    scale = min((area / (width * height)) ** 0.5, most_enlargement)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def miniature_of(pixels: np.ndarray) -> Arrays:
    """From (rows, columns, 3) RGB: `miniature`, a JPEG's bytes, and `size`, its width and height."""
    small = cv2.cvtColor(resized(pixels, PIXELS), cv2.COLOR_RGB2BGR)
    settings = [cv2.IMWRITE_JPEG_QUALITY, QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return {
        "miniature": cv2.imencode(".jpg", small, settings)[1].ravel(),
        "size": np.array(small.shape[1::-1], np.int32),
    }


def unpacked(context: Arrays) -> np.ndarray:
    """(rows, columns, 3) float32: luma from 0 to 255, then two chroma planes that are 0 for grey."""
    pixels = np.asarray(cv2.imdecode(context["miniature"], cv2.IMREAD_COLOR))
    return cv2.subtract(
        cv2.cvtColor(pixels, cv2.COLOR_BGR2YCrCb), np.array([0.0, 128, 128, 0]), dtype=cv2.CV_32F
    )
