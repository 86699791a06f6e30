"""The baseline for ingest: the `classic` profile's features, by one scikit-image or OpenCV call each.

It works at the profile's own sizes, scales and budget, and it neither encodes, stores nor indexes anything.
"""

from pathlib import Path

import cv2
import numpy as np
from skimage.feature import local_binary_pattern
from skimage.measure import regionprops
from skimage.segmentation import felzenszwalb

from regionseek.profiles.profile import load_profile
from regionseek.vision.geometry.miniature import resized
from regionseek.vision.keypoints import CONTRAST, MOST_ENLARGEMENT
from regionseek.vision.segment.felzenszwalb import SIGMA
from regionseek.vision.segments import ZOOM

EXTRACTORS = load_profile("classic").extractors
SEGMENTS, KEYPOINTS = EXTRACTORS["segments"], EXTRACTORS["keypoints"]


def describe(path: Path) -> dict[str, np.ndarray]:
    """Each segment's HSV and LBP histograms, and each keypoint's RootSIFT descriptor."""
    photo = cv2.imread(str(path))
    return _histograms(photo) | {"rootsift": _rootsift(photo)}


def _histograms(photo: np.ndarray) -> dict[str, np.ndarray]:
    coarse, fine = SEGMENTS.resized(photo)
    hsv = cv2.cvtColor(fine, cv2.COLOR_BGR2HSV_FULL)
    lbp = local_binary_pattern(cv2.cvtColor(fine, cv2.COLOR_BGR2GRAY), 8, 1, "nri_uniform").astype(np.uint8)
    colours, textures = [], []
    for scale in SEGMENTS.scales:
        labels = felzenszwalb(coarse, scale, SIGMA, SEGMENTS.smallest)
        for segment in regionprops(labels.repeat(ZOOM, axis=0).repeat(ZOOM, axis=1) + 1):
            mask = segment.image.astype(np.uint8)
            colours.append(cv2.calcHist([hsv[segment.slice]], [0, 1, 2], mask, [16, 3, 4], [0, 256] * 3))
            textures.append(cv2.calcHist([lbp[segment.slice]], [0], mask, [59], [0, 59]))
    return {"hsv": _roots(np.array(colours)), "lbp": _roots(np.array(textures))}


def _rootsift(photo: np.ndarray) -> np.ndarray:
    grey = resized(cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY), KEYPOINTS.pixels, MOST_ENLARGEMENT)
    _, sift = cv2.SIFT.create(KEYPOINTS.budget, contrastThreshold=CONTRAST).detectAndCompute(grey, None)
    return np.empty((0, 128)) if sift is None else _roots(sift)


def _roots(histograms: np.ndarray) -> np.ndarray:
    rows = histograms.reshape(len(histograms), -1)
    return np.sqrt(rows / rows.sum(axis=1, keepdims=True).clip(1))
