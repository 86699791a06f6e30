"""Judges a hit from its stored keypoints and miniature."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from regionseek.values import Frame, Regions
from regionseek.vision.geometry.alignment import Alignment, Constellation, alignments
from regionseek.vision.geometry.miniature import unpacked
from regionseek.vision.geometry.overlay import LEAST_PIXELS, Overlay
from regionseek.vision.geometry.placement import Placement
from regionseek.vision.geometry.sameness import same_at_a_glance, same_picture, same_subject

Share = Annotated[float, Field(ge=0, le=1)]

TRIES = 2  # The first alignment may be a watermark's.
MOST_KEYPOINTS = 600
FEW_KEYPOINTS = 100
LEAST_OVERLAP = 0.45


@dataclass(frozen=True)
class Thresholds:
    """What a hit needs to outrank look-alikes."""

    inliers: Annotated[int, Field(ge=4)] = 6
    coverage: Share = 0.15
    agreement: Share = 0.45


@dataclass(frozen=True)
class Verdict:
    inliers: int
    """0 for a copy that was told by its pixels alone."""
    quadrilateral: np.ndarray
    """(4, 2): where the query's corners, clockwise from its top left, lie in the hit, clipped to it."""
    shares: tuple[float, float]
    """The overlap, as a share of the query and as a share of the hit."""
    coverage: float
    agreement: float | None
    """None if the match is too small in the hit to compare pixels."""
    promoted: bool
    """It shows the query's subject, not just its watermark, frame or background. True of every copy."""
    copy: bool
    likeness: float
    """For a copy, from 0 to 1, which is no edit at all. Otherwise 0."""

    @property
    def frame(self) -> Frame:
        (left, top), (right, bottom) = self.quadrilateral.min(axis=0), self.quadrilateral.max(axis=0)
        return float(left), float(top), float(right), float(bottom)


@dataclass(frozen=True)
class Judge:
    query: Regions
    """The keypoints of a whole picture or of a box's crop, with its miniature."""
    thresholds: Thresholds = Thresholds()

    def __call__(self, hit: Regions) -> Verdict | None:
        """None if nothing in the two pictures lines up."""
        found = alignments(self._constellation, Constellation.of(hit), self.thresholds.inliers)
        verdicts, pixels = [], unpacked(hit.context)
        for alignment in islice(found, TRIES):
            verdicts.append(self._weighed(hit, pixels, alignment))
            if verdicts[-1].promoted:
                break
        sparse = min(len(self.query), len(hit)) < FEW_KEYPOINTS
        if not verdicts or (sparse and not any(each.copy for each in verdicts)):
            verdicts += self._by_pixels(hit, pixels)
        return max(verdicts, key=lambda each: (each.copy, each.promoted), default=None)

    @cached_property
    def _constellation(self) -> Constellation:
        return Constellation.of(self.query[:: len(self.query) // MOST_KEYPOINTS + 1])

    @cached_property
    def _miniature(self) -> np.ndarray:
        return unpacked(self.query.context)

    @cached_property
    def _layout(self) -> np.ndarray:
        return _layout(self._miniature)

    def _weighed(self, hit: Regions, pixels: np.ndarray, alignment: Alignment) -> Verdict:
        placement = Placement(alignment.matrix, self.query.context["size"], hit.context["size"])
        overlay = Overlay.of(self._miniature, pixels, alignment.matrix)
        margin = 1 if overlay and overlay.agreement >= 0.8 else 2  # Weaker pixels need stronger keypoints.
        promoted = (
            alignment.inliers >= margin * self.thresholds.inliers
            and alignment.coverage >= margin * self.thresholds.coverage
            and max(placement.shares) >= LEAST_OVERLAP
            and (overlay is None or same_subject(overlay, placement, self.thresholds.agreement))
        )
        copy = promoted and overlay is not None and same_picture(overlay, placement)
        return _verdict(alignment, placement, overlay, promoted=promoted, copy=copy)

    def _by_pixels(self, hit: Regions, pixels: np.ndarray) -> list[Verdict]:
        """Smooth, tiny and much stretched pictures have no keypoints in common, so try them edge to edge."""
        sizes = self.query.context["size"], hit.context["size"]
        if min(size.prod() for size in sizes) < LEAST_PIXELS and not np.array_equal(*sizes):
            return []
        (across, down), ours, theirs = sizes[1] / sizes[0], self._layout, _layout(pixels)
        for hand, left in (1, 0), (-1, sizes[1][0]):
            if abs(ours[:, ::hand] - theirs).sum() > 0.25 * (abs(ours) + abs(theirs) + 4).sum():
                continue
            matrix = np.array([[hand * across, 0, left], [0, down, 0]])
            placement, overlay = Placement(matrix, *sizes), Overlay.of(self._miniature, pixels, matrix)
            if overlay and same_at_a_glance(overlay) and same_picture(overlay, placement):
                return [_verdict(Alignment(matrix, 0, 1.0), placement, overlay, promoted=True, copy=True)]
        return []


def _layout(miniature: np.ndarray) -> np.ndarray:
    """Luma less its mean, on a 4 x 4 grid: enough to dismiss most pairs before they are overlaid."""
    luma = cv2.resize(miniature[..., 0], (4, 4), interpolation=cv2.INTER_AREA)
    return luma - luma.mean()


def _verdict(
    alignment: Alignment, placement: Placement, overlay: Overlay | None, *, promoted: bool, copy: bool
) -> Verdict:
    likeness = (
        min(placement.shares) * overlay.agreement / (1 + overlay.difference / 16) if overlay and copy else 0
    )
    agreement = overlay.agreement if overlay else None
    corners = placement.corners.clip(0, 1)
    return Verdict(
        alignment.inliers, corners, placement.shares, alignment.coverage, agreement, promoted, copy, likeness
    )
