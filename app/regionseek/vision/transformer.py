"""Transformer regions: one forward pass of each model describes all the regions of a picture.

DINOv2's tokens say where one thing ends and the next begins. SigLIP 2, or DINOv2 itself, says what it is.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from PIL import Image
from pydantic import Field

from regionseek.values import Arrays, Frame, Picture, Regions, unit
from regionseek.vision.describe.tints import tints
from regionseek.vision.extractor import Extractor, Query
from regionseek.vision.masks import faded, frames_of, mask_of, regridded
from regionseek.vision.models.dinov2 import GRID, Dinov2
from regionseek.vision.models.graph import SIDE
from regionseek.vision.models.library import Models
from regionseek.vision.models.siglip2 import Siglip2
from regionseek.vision.segment.tokens import nested_masks

MARGIN = 0.5
"""A box is seen with this share of its size around it, as an indexed thing is seen amid its surroundings."""


@dataclass(frozen=True)
class Transformer(Extractor):
    """Regions nest, and the first is the whole picture. Their traits are `embedding` and `tints`. The context
    holds `gist`, the whole picture's embedding, and DINOv2's `class_token`. All are int8 directions.
    """

    model: Literal["siglip2-base", "dinov2-small"] = "siglip2-base"
    """The one that describes the regions."""
    regions: Annotated[int, Field(ge=1, le=2 * GRID * GRID - 1)] = 31

    @property
    def needs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([Dinov2.name, self.model]))

    @property
    def descriptors(self) -> tuple[str, ...]:
        return ("embedding", "tints")

    @property
    def overviews(self) -> tuple[str, ...]:
        return ("gist", "class_token")

    @property
    def reads(self) -> bool:
        return self.model == Siglip2.name

    def extract(self, picture: Picture, models: Models) -> Regions:
        square = _square(picture.pixels)
        class_token, tokens = models.load(Dinov2).see(square)
        masks = nested_masks(unit(tokens), self.regions)
        embeddings = _by_siglip(square, masks, models) if self.reads else _means(tokens, masks)
        context = {"gist": embeddings[:1], "class_token": class_token[None]}
        return _regions(masks, {"embedding": embeddings, "tints": tints(square, masks)}, context)

    def ask(self, query: Query, models: Models) -> Regions:
        """A box is one region, and has no context: it says nothing of the picture as a whole."""
        if query.frame is None:
            return query.whole()
        around, inner = _surroundings(query.frame)
        square = _square(query.crop(around).pixels)
        mask = mask_of(inner, GRID)
        if self.reads:
            embedding = _by_siglip(square, mask, models)
        else:
            embedding = _means(models.load(Dinov2).see(square)[1], mask)
        return _regions(mask, {"embedding": embedding, "tints": tints(square, faded(mask))}, {})

    def read(self, text: str, models: Models) -> Regions | None:
        if not self.reads:
            return None
        embedding = _int8(models.load(Siglip2).read(text)[None])
        nowhere = np.zeros((1, 4), np.float16)
        return Regions(nowhere, nowhere[:, 0], {"embedding": embedding}, {"gist": embedding})


def _surroundings(frame: Frame) -> tuple[Frame, Frame]:
    """The frame with its margin, and where the frame lies in that."""
    start, end = corners = np.reshape(frame, (2, 2))
    around = (corners + MARGIN * np.array([start - end, end - start])).clip(0, 1)
    inner = (corners - around[0]) / (around[1] - around[0])
    return tuple(around.ravel().tolist()), tuple(inner.ravel().tolist())


def _square(pixels: np.ndarray) -> np.ndarray:
    return np.array(Image.fromarray(pixels).resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def _by_siglip(square: np.ndarray, masks: np.ndarray, models: Models) -> np.ndarray:
    siglip = models.load(Siglip2)
    tokens = siglip.see(square)
    return siglip.pool(tokens, regridded(masks, len(tokens)))


def _means(tokens: np.ndarray, masks: np.ndarray) -> np.ndarray:
    return np.tensordot(masks, unit(tokens))


def _regions(masks: np.ndarray, traits: Arrays, context: Arrays) -> Regions:
    stored = ({name: _int8(vectors) for name, vectors in arrays.items()} for arrays in (traits, context))
    return Regions(frames_of(masks).astype(np.float16), masks.mean(axis=(1, 2)), *stored)


def _int8(vectors: np.ndarray) -> np.ndarray:
    return np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
