"""Where an affine map lays the query's outline on the hit."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
LATTICE = (np.mgrid[:24, :24].reshape(2, -1).T + 0.5) / 24


@dataclass(frozen=True)
class Placement:
    matrix: np.ndarray
    """(2, 3): from the query's miniature to the hit's."""
    query_size: np.ndarray
    hit_size: np.ndarray

    @cached_property
    def corners(self) -> np.ndarray:
        """(4, 2): the query's corners, clockwise from its top left, as shares of the hit's sides."""
        return _landed(CORNERS, self.matrix, self.query_size, self.hit_size)

    @cached_property
    def shares(self) -> tuple[float, float]:
        """The overlap, as a share of the query and as a share of the hit."""
        back = cv2.invertAffineTransform(self.matrix)
        return _inside(self.matrix, self.query_size, self.hit_size), _inside(
            back, self.hit_size, self.query_size
        )

    @property
    def shear(self) -> float:
        """0 for what an editor does (turn, mirror, stretch along an edge); more for another point of view."""
        linear = self.matrix[:, :2]
        return min(float(abs(u @ v) / (np.hypot(*u) * np.hypot(*v))) for u, v in (linear, linear.T))

    @property
    def reframing(self) -> float:
        """How far a corner lands from the hit's nearest corner, at most, as a share of its side."""
        return float(abs(self.corners[:, None] - CORNERS).max(axis=2).min(axis=1).max())


def _landed(points: np.ndarray, matrix: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return ((points * source) @ matrix[:, :2].T + matrix[:, 2]) / target


def _inside(matrix: np.ndarray, source: np.ndarray, target: np.ndarray) -> float:
    """By sampling: OpenCV's intersection of polygons goes wrong when their edges coincide, as copies' do."""
    x, y = abs(_landed(LATTICE, matrix, source, target) - 0.5).T
    return float(np.mean(np.maximum(x, y) < 0.5))
