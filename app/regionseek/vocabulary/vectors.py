"""Regions as short vectors: descriptors projected on the collection's own axes, and joined."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from regionseek.index.base import Index
from regionseek.index.vectors import RegionVectors, signature
from regionseek.values import Arrays, Regions, Signature, unit
from regionseek.vocabulary.encoder import Encoder
from regionseek.vocabulary.projection import Projection, projected

LEARNED = ("mean", "axes", "scales")


@dataclass(frozen=True)
class Vectors(Projection, Encoder):
    """A descriptor is a trait, with a vector for each region, or is in the context, with one for the picture.

    A query that lacks `descriptor` gives no vector, so the system abstains. One that lacks a joined
    descriptor, as a text lacks colour, is compared without it.
    """

    index: ClassVar[type[Index]] = RegionVectors

    joined: tuple[Projection, ...] = ()

    @property
    def descriptors(self) -> tuple[str, ...]:
        return tuple(part.descriptor for part in (self, *self.joined))

    def fit(self, sample: Sequence[Regions]) -> Arrays:
        fitted: dict[str, np.ndarray] = {}
        for place, part in enumerate((self, *self.joined) if sample else ()):
            vectors = np.vstack([_described(regions)[part.descriptor] for regions in sample])
            fitted |= {f"{name}{place}": array for name, array in part.learn(vectors, len(sample)).items()}
        return fitted

    def encode(self, fitted: Arrays, bags: Sequence[Regions]) -> list[Signature]:
        if not fitted:  # On an emptied collection. Its next image brings a refit.
            return [signature(np.zeros((0, 1)), np.zeros((0, 4)), misfit=1)] * len(bags)
        return [self._encoded(fitted, regions) for regions in bags]

    def _encoded(self, fitted: Arrays, regions: Regions) -> Signature:
        described = _described(regions)
        count = len(described.get(self.descriptor, ()))
        # A text has no area. It is a direction among pictures, not a point, so their mean is not taken off.
        centred = regions.areas[:count] > 0
        columns, missed = [], []
        for place, part in enumerate((self, *self.joined)):
            learned = {name: fitted[f"{name}{place}"] for name in LEARNED}
            if count and part.descriptor in described:
                vectors, shares = projected(learned, described[part.descriptor][:count], centred)
                columns.append(np.broadcast_to(vectors * part.weight**0.5, (count, vectors.shape[1])))
                missed.append(shares.mean())
            else:
                columns.append(np.zeros((count, len(learned["scales"]))))
        # The picture as a whole is no place in it.
        frames = regions.frames if self.descriptor in regions.traits else np.zeros((count, 4))
        return signature(unit(np.hstack(columns)), frames, float(missed[0]) if missed else 0)


def _described(regions: Regions) -> Arrays:
    return {**regions.context, **regions.traits}
