"""The segmenters that a profile may name.

A segmenter takes (rows, columns, 3) uint8 RGB pixels, some scales in its own unit, and the least number of
pixels in a segment. For each scale it returns (rows, columns) int32 labels that count from 0 with no gap.
"""

from collections.abc import Callable, Sequence

import numpy as np

from regionseek.vision.segment.felzenszwalb import felzenszwalb
from regionseek.vision.segment.turbopixels import turbopixels

SEGMENTERS: dict[str, Callable[[np.ndarray, Sequence[float], int], list[np.ndarray]]] = {
    "felzenszwalb": felzenszwalb,
    "turbopixels": turbopixels,
}
