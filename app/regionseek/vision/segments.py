"""Segments as regions, each described by histograms (Vieux, Benois-Pineau and Domenger, 2012)."""

from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from regionseek.errors import UnknownChoice
from regionseek.values import Frame, Picture, Regions
from regionseek.vision.describe.histograms import extents, root_histograms
from regionseek.vision.describe.registry import DESCRIPTORS
from regionseek.vision.extractor import Extractor, Query
from regionseek.vision.models.library import Models
from regionseek.vision.segment.registry import SEGMENTERS

ZOOM = 2
"""Outlines survive reduction better than texture, so histograms see a picture this many times as wide."""
INSIDE = 0.8
"""A box selects the segments with this share of their frame in it."""


@dataclass(frozen=True)
class Segments(Extractor):
    segmenter: str = "felzenszwalb"
    scales: Annotated[tuple[PositiveFloat, ...], Field(min_length=1)] = (30.0, 70.0, 150.0, 400.0)
    """The segments of all these scales go into one bag."""
    pixels: Annotated[int, Field(ge=64, le=1_000_000)] = 24_576
    """Every picture is segmented at about this many pixels."""
    smallest: PositiveInt = 40
    """The least number of those pixels in a segment."""
    histograms: Annotated[tuple[str, ...], Field(min_length=1)] = ("hsv", "lbp")

    def __post_init__(self) -> None:
        if self.segmenter not in SEGMENTERS:
            raise ValueError(UnknownChoice.among("segmenter", self.segmenter, SEGMENTERS))
        for name in self.histograms:
            if name not in DESCRIPTORS:
                raise ValueError(UnknownChoice.among("histogram", name, DESCRIPTORS))

    @property
    def descriptors(self) -> tuple[str, ...]:
        return self.histograms

    def extract(self, picture: Picture, models: Models) -> Regions:
        coarse, fine = self.resized(picture.pixels)
        layers = SEGMENTERS[self.segmenter](coarse, self.scales, self.smallest)
        frames, areas = (np.concatenate(each) for each in zip(*map(extents, layers), strict=True))
        traits = {}
        for name in self.histograms:
            bins, size = DESCRIPTORS[name](fine)
            traits[name] = np.concatenate([root_histograms(labels, bins, size) for labels in layers])
        return Regions(frames.astype(np.float16), areas.astype(np.float16), traits)

    def ask(self, query: Query, models: Models) -> Regions:
        regions = query.whole()
        return regions if query.frame is None else regions[_inside(regions.frames, query.frame)]

    def resized(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The picture to segment, and the one to describe."""
        rows, columns = pixels.shape[:2]
        scale = (self.pixels / (rows * columns)) ** 0.5
        width, height = max(round(columns * scale), 1), max(round(rows * scale), 1)
        # Area averaging is slow at uneven ratios, and only pays where linear sampling would skip pixels.
        method = cv2.INTER_LINEAR if scale * ZOOM > 0.5 else cv2.INTER_AREA
        fine = cv2.resize(pixels, (width * ZOOM, height * ZOOM), interpolation=method)
        return cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA), fine


def _inside(frames: np.ndarray, box: Frame) -> np.ndarray:
    """Which frames lie mostly in the box. If it is too small to hold any, those that come nearest to it."""
    frames = frames.astype(np.float32)
    shared = np.minimum(frames[:, 2:], box[2:]) - np.maximum(frames[:, :2], box[:2])
    shares = shared.clip(0).prod(axis=1) / (frames[:, 2:] - frames[:, :2]).prod(axis=1).clip(1e-9)
    return shares >= (INSIDE if shares.max() >= INSIDE else shares.max() / 2)
