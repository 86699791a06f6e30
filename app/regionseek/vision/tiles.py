"""Any extractor over overlapping tiles, for small things on large pages."""

import math
from dataclasses import dataclass, replace
from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

from regionseek.values import Picture, Regions
from regionseek.vision.extractor import Extractor, Query
from regionseek.vision.models.library import Models

TILE_PIXELS = 400
"""A tile of the largest page is decoded about this wide."""
BLANK = 16
"""A tile whose levels, of 255, all lie within this range holds nothing to find."""


@dataclass(frozen=True)
class Tiles(Extractor):
    """The regions of the whole picture, with its context, and then those of each tile."""

    of: Extractor
    size: Annotated[int, Field(ge=100)] = 1200
    """A tile's side, in pixels of the original. A picture that is little larger has no tiles."""
    overlap: Annotated[float, Field(ge=0, le=0.5)] = 0.2
    most: Annotated[int, Field(ge=2, le=20)] = 8
    """The most tiles along a side. Those of a longer picture are larger than `size`."""

    @property
    def side(self) -> int:
        return max(self.of.side, round(TILE_PIXELS * self._span(self.most)))

    @property
    def needs(self) -> tuple[str, ...]:
        return self.of.needs

    @property
    def descriptors(self) -> tuple[str, ...]:
        return self.of.descriptors

    @property
    def overviews(self) -> tuple[str, ...]:
        return self.of.overviews

    @property
    def reads(self) -> bool:
        return self.of.reads

    def extract(self, picture: Picture, models: Models) -> Regions:
        bags = [self.of.extract(picture, models)]
        shape = np.tile(picture.pixels.shape[1::-1], 2)
        for frame in self.frames(picture.width, picture.height):
            left, top, right, bottom = edges = np.rint(frame * shape).astype(int)
            pixels = np.ascontiguousarray(picture.pixels[top:bottom, left:right])
            if (pixels.max(axis=0).max(axis=0) - pixels.min(axis=0).min(axis=0)).max() > BLANK:
                bags.append(_placed(self.of.extract(replace(picture, pixels=pixels), models), edges / shape))
        traits = {name: np.concatenate([bag.traits[name] for bag in bags]) for name in bags[0].traits}
        frames, areas = (
            np.concatenate([bag.frames for bag in bags]),
            np.concatenate([bag.areas for bag in bags]),
        )
        return Regions(frames, areas, traits, bags[0].context)

    def ask(self, query: Query, models: Models) -> Regions:
        return self.of.ask(query, models)

    def read(self, text: str, models: Models) -> Regions | None:
        return self.of.read(text, models)

    def frames(self, width: int, height: int) -> np.ndarray:
        """(tiles, 4), evenly spread over a picture of this size; none if one would cover it."""
        size = max(self.size, max(width, height) / self._span(self.most))
        spans = []
        for length in (width, height):
            count = max(math.ceil((length / size - self.overlap) / (1 - self.overlap) - 0.3), 1)
            starts = np.arange(count) * (1 - self.overlap) / self._span(count)
            spans.append([(start, start + 1 / self._span(count)) for start in starts])
        frames = np.array([(left, top, right, bottom) for (left, right), (top, bottom) in product(*spans)])
        return frames if len(frames) > 1 else frames[:0]

    def _span(self, count: int) -> float:
        """The length that this many tiles cover, in tiles."""
        return count * (1 - self.overlap) + self.overlap


def _placed(regions: Regions, tile: np.ndarray) -> Regions:
    """A tile's regions in the whole picture's terms."""
    start, extent = tile[:2], tile[2:] - tile[:2]
    frames = np.tile(start, 2) + regions.frames * np.tile(extent, 2)
    areas = (regions.areas * extent.prod()).astype(np.float32)
    return replace(regions, frames=frames.astype(np.float16), areas=areas)
