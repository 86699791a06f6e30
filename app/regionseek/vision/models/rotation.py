"""Turning a transformer's tokens, so that no channel stands out and one scale suits them all.

A few channels of a trained transformer are hundreds of times larger than the rest, which int8 cannot hold. A
random rotation spreads them evenly, and the weights on either side undo it (Ashkboos and others, 2024).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import helmert

Affine = tuple[np.ndarray, np.ndarray]
"""A weight and a bias."""


@dataclass(frozen=True)
class Rotation:
    matrix: np.ndarray
    """(width, width), for rows. It keeps their mean and length, so standardising may come before or after."""

    @classmethod
    def of(cls, width: int) -> Self:
        centred = helmert(width)
        turn = np.linalg.qr(np.random.default_rng(0).normal(size=(width - 1, width - 1))).Q
        return cls((centred.T @ turn @ centred + 1 / width).astype(np.float32))

    def reading(self, norm: Affine, layer: Affine) -> Affine:
        """A norm's gain and shift and then a linear layer, as one layer on turned, standardised tokens."""
        (gain, shift), (weight, bias) = norm, layer
        return (weight * gain) @ self.matrix, bias + weight @ shift

    def writing(self, layer: Affine) -> Affine:
        """The same layer, with its output turned."""
        return self.matrix.T @ layer[0], layer[1] @ self.matrix
