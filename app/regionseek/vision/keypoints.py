"""Keypoints as regions: SIFT (Lowe, 2004), described by RootSIFT (Arandjelovic and Zisserman, 2012)."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import cv2
import numpy as np
from pydantic import Field

from regionseek.values import Picture, Regions
from regionseek.vision.extractor import WORKING_SIDE, Extractor, Query
from regionseek.vision.geometry.miniature import miniature_of, resized
from regionseek.vision.models.library import Models

ROOT_STEPS = 32  # Rounding to this moves a descriptor far less than any edit does, and it halves on disk.
ANGLE_STEPS = 256
CONTRAST = 0.015  # Low, so that a dim picture fills its budget too.
MOST_ENLARGEMENT = 2
GRID = 4


@dataclass(frozen=True)
class Keypoints(Extractor):
    """A region is a square as wide as its keypoint. Its traits are `rootsift`, (128,) uint8, and `angle`,
    in 256ths of a clockwise turn. The context holds the picture's miniature, for verification.
    """

    version: ClassVar[int] = 3

    budget: Annotated[int, Field(ge=1, le=10_000)] = 300
    """The most keypoints that a picture keeps."""
    pixels: Annotated[int, Field(ge=1000, le=4_000_000)] = 80_000
    """The area at which keypoints are detected. Time grows with it."""

    @property
    def side(self) -> int:
        return max(WORKING_SIDE, round((2 * self.pixels) ** 0.5))

    @property
    def descriptors(self) -> tuple[str, ...]:
        return ("rootsift",)

    def extract(self, picture: Picture, models: Models) -> Regions:
        grey = resized(cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY), self.pixels, MOST_ENLARGEMENT)
        points, sift = _described(grey, self.budget)
        centres, sizes, degrees = points[:, :2] + 0.5, points[:, 2:3], points[:, 3]
        frames = np.hstack([centres - sizes / 2, centres + sizes / 2]) / np.tile(grey.shape[::-1], 2)
        rootsift = np.sqrt(sift / sift.sum(axis=1, keepdims=True).clip(1)) * ROOT_STEPS
        traits = {
            "rootsift": rootsift.round().astype(np.uint8),
            "angle": (np.rint(degrees * (ANGLE_STEPS / 360)) % ANGLE_STEPS).astype(np.uint8),
        }
        areas = (sizes[:, 0] ** 2 / grey.size).astype(np.float32)
        return Regions(frames.clip(0, 1).astype(np.float16), areas, traits, miniature_of(picture.pixels))

    def ask(self, query: Query, models: Models) -> Regions:
        """A box is described afresh, because a small one holds few of the whole picture's keypoints."""
        return query.whole() if query.frame is None else self.extract(query.crop(query.frame), models)


def _described(grey: np.ndarray, budget: int) -> tuple[np.ndarray, np.ndarray]:
    """The best keypoints, best first: (n, 5) x, y, size, degrees and contrast; and (n, 128) descriptors."""
    detector = cv2.SIFT.create(contrastThreshold=CONTRAST, enable_precise_upscale=True)
    found = detector.detect(grey, None)
    if not found:
        return np.empty((0, 5)), np.empty((0, 128))
    points = np.array([(*each.pt, each.size, each.angle, each.response) for each in found])
    best = np.argsort(-_merits(points, grey.shape), kind="stable")[:budget]
    chosen = [found[row] for row in best]
    # A pyramid that starts half as blurred has each scale one octave up, with a quarter of the pixels.
    for each in chosen:
        each.octave = each.octave & ~0xFF | (each.octave + 1) & 0xFF
    return points[best], cv2.SIFT.create(sigma=detector.getSigma() / 2).compute(grey, chosen)[1]


def _merits(points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Large keypoints outlive shrinking and blur. Crowded ones count less, so that a caption leaves some
    of the budget to the picture, and every crop holds a few.
    """
    x, y, size, _, contrast = points.T
    strengths = contrast * size
    cells = x * GRID // shape[1] + GRID * (y * GRID // shape[0])
    order = np.lexsort((-strengths, cells))
    stronger = np.empty(len(points))
    stronger[order] = np.arange(len(points)) - np.searchsorted(cells[order], cells[order])
    return strengths / np.sqrt(stronger + 3)
