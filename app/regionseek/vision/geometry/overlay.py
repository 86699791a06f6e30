"""Lays one miniature over another, and measures how far their pixels agree."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

LEAST_PIXELS = 100
SMOOTHING = 0.9  # Hides JPEG's noise, and an alignment that is off by a fraction of a pixel.
WINDOW = (7, 7)
NOISE = 2.5**2  # The variance of luma in a window that is flat.
CORRELATED = 0.6
UNTOUCHED = 0.9
MOST_TINT = 16
SAMPLED = np.s_[::2, ::2]


@dataclass(frozen=True)
class Overlay:
    """Two pictures on one grid. Shares are of the *detail*, since flat areas agree by chance."""

    first: np.ndarray
    second: np.ndarray
    """With `first`, (rows, columns, 3) luma and chroma."""
    inside: np.ndarray
    """(rows, columns) bool: where both pictures lie."""
    correlation: np.ndarray
    """Of the two lumas, in a window around each pixel."""
    detail: np.ndarray
    """How many of the two pictures have detail in that window; 0 outside."""

    @classmethod
    def of(cls, query: np.ndarray, hit: np.ndarray, matrix: np.ndarray) -> Self | None:
        """From unpacked miniatures and the map between them. None if they overlap too little to judge."""
        if abs(np.linalg.det(matrix[:, :2])) < 1:
            query, hit, matrix = hit, query, cv2.invertAffineTransform(matrix)
        warped, inside = _warped(hit, matrix, query.shape[1::-1])
        if np.count_nonzero(inside) < min(LEAST_PIXELS, inside.size):
            return None
        x, y, width, height = cv2.boundingRect(inside)
        overlap = np.s_[y : y + height, x : x + width]
        first, second = (cv2.GaussianBlur(each[overlap], (5, 5), SMOOTHING) for each in (query, warped))
        correlation, detail = _correlation(cv2.extractChannel(first, 0), cv2.extractChannel(second, 0))
        inside = inside[overlap][SAMPLED] > 0
        return cls(first[SAMPLED], second[SAMPLED], inside, correlation, detail * inside)

    @cached_property
    def detailed(self) -> np.ndarray:
        return self.detail > 0

    @cached_property
    def agreeing(self) -> np.ndarray:
        return self.detailed & (self.correlation > CORRELATED)

    @cached_property
    def agreement(self) -> float:
        return _share(self.agreeing, self.detailed)

    @cached_property
    def central_agreement(self) -> float:
        """In the middle quarter, where a frame, a template or a backdrop has its subject."""
        centre = tuple(slice(length // 4, length - length // 4) for length in self.inside.shape)
        return _share(self.agreeing[centre], self.detailed[centre])

    @cached_property
    def gap(self) -> float:
        """How solid the worst patch of disagreement is: near 1 for another subject, less for lettering."""
        return float(_means(self.detail * ~self.agreeing, 4).max()) / 2

    @cached_property
    def fidelity(self) -> float:
        """The median correlation."""
        return float(np.median(self.correlation[self.detailed])) if self.detailed.any() else 1.0

    @cached_property
    def untouched(self) -> np.ndarray:
        """Where the shapes are the same, well clear of any lettering."""
        return self.inside & (self.correlation > UNTOUCHED)

    @property
    def relighting(self) -> float:
        """The typical broad change in luma, in levels, that no curve of brightness and contrast explains."""
        if not self.untouched.any():
            return np.inf
        first, second = self.first[..., 0][self.untouched], self.second[..., 0][self.untouched]
        changes = np.zeros(self.inside.shape, np.float32)
        changes[self.untouched] = _unexplained(*sorted((first, second), key=lambda luma: -float(luma.var())))
        broad = _means(changes, 4)[self.untouched] / _means(self.untouched, 4)[self.untouched]
        return float(np.median(np.abs(broad)))

    @property
    def clash(self) -> float:
        """How solid the worst patch is where shapes agree and colours do not. A change of saturation, down
        to grey, and a slight tint are no clash.
        """
        if not (same := self.untouched & self.detailed).any():
            return 0.0
        soft = (cv2.blur(each, (3, 3))[same] for each in (self.first, self.second))  # JPEG blurs chroma more.
        chromas = (each[:, 1] + 1j * each[:, 2] for each in soft)
        pale, vivid = sorted(chromas, key=lambda chroma: float(np.var(chroma)))
        spread = vivid - vivid.mean()
        saturation = max(np.vdot(spread, pale).real / (np.vdot(spread, spread).real + len(vivid)), 0)
        change = pale - saturation * vivid
        tint = complex(np.median(change.real), np.median(change.imag))
        tint *= min(MOST_TINT / max(abs(tint), 1), 1)
        clashing = np.zeros_like(same)
        clashing[same] = abs(change - tint) > 8 + 0.3 * abs(pale)
        return float(_means(clashing, 5).max())

    @property
    def difference(self) -> float:
        """The mean difference in luma and in chroma, added up, in levels."""
        return float(np.abs(self.first - self.second)[self.inside].sum()) / max(int(self.inside.sum()), 1)


def _warped(fine: np.ndarray, matrix: np.ndarray, size: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """A picture on the coarser grid that `matrix` starts from, and a uint8 mask of where it lies."""
    matrix = np.c_[matrix[:, :2], matrix @ (0.5, 0.5, 1) - 0.5]  # OpenCV counts from a pixel's centre.
    if (shrinkage := abs(np.linalg.det(matrix[:, :2]))) > 1.5:
        fine = cv2.GaussianBlur(fine, (0, 0), 0.4 * (shrinkage - 1) ** 0.5)
    nearest, linear = (cv2.WARP_INVERSE_MAP | how for how in (cv2.INTER_NEAREST, cv2.INTER_LINEAR))
    covered = cv2.warpAffine(np.ones(fine.shape[:2], np.uint8), matrix, size, flags=nearest)
    inside = cv2.erode(covered, np.ones((3, 3), np.uint8))  # The rim is mixed with what lies around an inset.
    return cv2.warpAffine(fine, matrix, size, flags=linear, borderMode=cv2.BORDER_REPLICATE), inside


def _correlation(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Sampled, for the window around each pixel: the correlation, and how many of the two are not flat."""
    terms = first, second, first * first, second * second, first * second
    a, b, aa, bb, ab = (cv2.blur(term, WINDOW)[SAMPLED] for term in terms)
    variance_a, variance_b = aa - a * a, bb - b * b
    correlation = (ab - a * b + NOISE) / np.sqrt((variance_a + NOISE) * (variance_b + NOISE))
    return correlation, np.add(variance_a > 2 * NOISE, variance_b > 2 * NOISE, dtype=np.uint8)


def _unexplained(given: np.ndarray, found: np.ndarray) -> np.ndarray:
    """What is left of `found` after the cubic in `given` that fits it best."""
    powers = np.vander(given.astype(np.float64) / 128 - 1, 4)
    return found - powers @ np.linalg.solve(powers.T @ powers + 1e-6 * np.eye(4), powers.T @ found)


def _means(values: np.ndarray, parts: int) -> np.ndarray:
    """Over the window around each pixel, whose sides are one of so many parts of the whole's."""
    window = [max(length // parts, 1) for length in values.shape[::-1]]
    return cv2.blur(values.astype(np.float32), window, borderType=cv2.BORDER_CONSTANT)


def _share(some: np.ndarray, every: np.ndarray) -> float:
    return float(np.count_nonzero(some) + 1) / float(np.count_nonzero(every) + 1)
