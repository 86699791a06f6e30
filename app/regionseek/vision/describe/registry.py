"""The descriptors of segments that a profile may name.

Each takes (rows, columns, 3) uint8 RGB pixels, and returns every pixel's bin, (rows, columns) uint8, and the
number of bins. A segment is described by the histogram of its pixels' bins.
"""

from collections.abc import Callable

import numpy as np

from regionseek.vision.describe.hsv import hsv
from regionseek.vision.describe.lbp import lbp

DESCRIPTORS: dict[str, Callable[[np.ndarray], tuple[np.ndarray, int]]] = {
    "hsv": hsv,
    "lbp": lbp,
}
