"""Keypoints as regions: SIFT (Lowe, 2004), described by RootSIFT (Arandjelovic and Zisserman, 2012)."""

from dataclasses import dataclass

import cv2
import numpy as np

from regionseek.values import Picture, Regions
from regionseek.vision.extractor import Extractor, Query
from regionseek.vision.models.library import Models

ROOT_SCALE = 512
MINIATURE_SIDE = 48


@dataclass(frozen=True)
class Keypoints(Extractor):
    budget: int = 300
    pixels: int = 80_000

    @property
    def descriptors(self) -> tuple[str, ...]:
        return ("rootsift",)

    def extract(self, picture: Picture, models: Models) -> Regions:
        grey = cv2.cvtColor(picture.pixels, cv2.COLOR_RGB2GRAY)
        scale = min((self.pixels / grey.size) ** 0.5, 2)
        width, height = (max(round(length * scale), 1) for length in grey.shape[::-1])
        grey = cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA)
        found, sift = cv2.SIFT.create(self.budget, contrastThreshold=0.02).detectAndCompute(grey, None)
        sift = np.zeros((0, 128), np.float32) if sift is None else sift
        root = np.sqrt(sift / np.maximum(sift.sum(axis=1, keepdims=True), 1)) * ROOT_SCALE
        x, y, size = np.array([(*point.pt, point.size) for point in found]).reshape(-1, 3).T
        frames = np.stack([x - size, y - size, x + size, y + size], axis=1) / ((width, height) * 2)
        areas = (4 * size**2 / grey.size).astype(np.float16)
        traits = {"rootsift": root.round().clip(0, 255).astype(np.uint8)}
        return Regions(frames.clip(0, 1).astype(np.float16), areas, traits)

    def ask(self, query: Query, models: Models) -> Regions:
        return query.whole() if query.frame is None else self.extract(query.crop(), models)
