"""A bag of visual phrases (Ouni, 2020): a keypoint's word, linked with the word of its nearest neighbour."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from regionseek.errors import UnknownChoice
from regionseek.index.bags import signature
from regionseek.values import Arrays, Regions, Signature, unit
from regionseek.vocabulary.codebook import Codebook, nearest_words, wordless
from regionseek.vocabulary.neighbours import NEIGHBOURS
from regionseek.vocabulary.words import largest_of_each

Link = Callable[[np.ndarray], np.ndarray]
"""From (m, d) descriptors to the word of each one's nearest neighbour, or -1 if it has none."""


@dataclass(frozen=True)
class Phrases(Codebook):
    neighbours: str = "nnp"
    among: Literal["image", "collection"] = "image"
    """Where a neighbour is sought. The paper's text suggests the first, and its Algorithm 1 the second."""
    references: Annotated[int, Field(ge=2, le=1_000_000)] = 20_000
    """This many of the collection's descriptors stand for it, so that adding an image changes no other."""

    def __post_init__(self) -> None:
        if self.neighbours not in NEIGHBOURS:
            raise ValueError(UnknownChoice.among("neighbour search", self.neighbours, NEIGHBOURS))

    @property
    def basis(self) -> Self:
        return replace(self, neighbours="nnp")

    def fit(self, sample: Sequence[Regions]) -> Arrays:
        fitted, references = super().fit(sample), self._sampled(sample, self.references)
        if self.among == "image" or not len(references):
            return fitted
        return {**fitted, "references": references, "words": nearest_words(fitted, references)[0]}

    def encode(self, fitted: Arrays, bags: Sequence[Regions]) -> list[Signature]:
        link = self._link(fitted["references"], fitted["words"]) if "references" in fitted else None
        return [self._encoded(fitted, regions, link) for regions in bags]

    def _encoded(self, fitted: Arrays, regions: Regions, link: Link | None) -> Signature:
        if not regions or not len(fitted["offsets"]):
            return wordless(regions)
        descriptors = regions.traits[self.descriptor].astype(np.float32)
        own, misfit = nearest_words(fitted, descriptors)
        if link is None:
            distinct = list({row.tobytes(): place for place, row in enumerate(descriptors)}.values())
            link = self._link(descriptors[distinct], own[distinct])
        linked = link(descriptors)
        linked = np.where(linked < 0, own, linked)
        # A word that occurs only as a neighbour's lies where the keypoint that it is linked to does.
        words, frames = largest_of_each(np.append(own, linked), regions[np.tile(np.arange(len(own)), 2)])
        weights = deviations(own, linked, len(fitted["offsets"]))[words]
        return signature(words[weights > 0], unit(weights[weights > 0]), frames[weights > 0], misfit)

    def _link(self, candidates: np.ndarray, words: np.ndarray) -> Link:
        if len(candidates) < 2:
            return lambda asked: np.full(len(asked), -1)
        find = NEIGHBOURS[self.neighbours](candidates)

        def link(asked: np.ndarray) -> np.ndarray:
            first, second = find(asked).T
            rows = np.where((candidates[first] == asked).all(axis=1), second, first)  # Never itself.
            return np.where(rows < 0, -1, words[rows])

        return link


def deviations(firsts: np.ndarray, seconds: np.ndarray, size: int) -> np.ndarray:
    """(size,): for the binary matrix of these phrases, row i's standard deviation plus column i's.

    A line with a share p of ones deviates by sqrt(p (1 - p)), so the matrix is never built.
    """
    lines = np.divmod(np.unique(firsts * size + seconds), size)
    shares = np.array([np.bincount(line, minlength=size) for line in lines]) / size
    return np.sqrt(shares * (1 - shares)).sum(axis=0)
