"""Judges a hit from its stored keypoints and miniature. docs/verification.md explains the thresholds."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Annotated

import numpy as np
from pydantic import Field

from regionseek.values import Frame, Regions
from regionseek.vision.geometry.alignment import Alignment, Constellation, alignments
from regionseek.vision.geometry.miniature import unpacked
from regionseek.vision.geometry.overlay import Overlay
from regionseek.vision.geometry.placement import Placement

Share = Annotated[float, Field(ge=0, le=1)]

TRIES = 2  # The first alignment may be a watermark's.
MOST_KEYPOINTS = 600
FEW_KEYPOINTS = 100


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
        verdicts = []
        for alignment in islice(found, TRIES):
            verdicts.append(self._weighed(hit, alignment))
            if verdicts[-1].promoted:
                break
        if min(len(self.query), len(hit)) < FEW_KEYPOINTS and not any(each.copy for each in verdicts):
            verdicts += self._by_pixels(hit)
        return max(verdicts, key=lambda each: (each.copy, each.promoted), default=None)

    @cached_property
    def _constellation(self) -> Constellation:
        return Constellation.of(self.query[:: len(self.query) // MOST_KEYPOINTS + 1])

    @cached_property
    def _miniature(self) -> np.ndarray:
        return unpacked(self.query.context)

    def _weighed(self, hit: Regions, alignment: Alignment) -> Verdict:
        placement = Placement(alignment.matrix, self.query.context["size"], hit.context["size"])
        overlay = Overlay.of(self._miniature, unpacked(hit.context), alignment.matrix)
        margin = 1 if overlay and overlay.agreement >= 0.8 else 2  # Weaker pixels need stronger keypoints.
        promoted = (
            alignment.inliers >= margin * self.thresholds.inliers
            and alignment.coverage >= margin * self.thresholds.coverage
            and max(placement.shares) >= 0.45
            and (overlay is None or _same_subject(overlay, placement, self.thresholds.agreement))
        )
        copy = promoted and overlay is not None and _same_picture(overlay, placement)
        return _verdict(alignment, placement, overlay, promoted=promoted, copy=copy)

    def _by_pixels(self, hit: Regions) -> list[Verdict]:
        """Smooth and tiny pictures have too few keypoints to align, so try them edge to edge."""
        sizes, pixels = (self.query.context["size"], hit.context["size"]), unpacked(hit.context)
        across, down = sizes[1] / sizes[0]
        if not 0.9 < across / down < 1.1:
            return []
        for matrix in np.array([[[across, 0, 0], [0, down, 0]], [[-across, 0, sizes[1][0]], [0, down, 0]]]):
            placement, overlay = Placement(matrix, *sizes), Overlay.of(self._miniature, pixels, matrix)
            if overlay and _same_without_keypoints(overlay) and _same_picture(overlay, placement):
                return [_verdict(Alignment(matrix, 0, 1.0), placement, overlay, promoted=True, copy=True)]
        return []


def _same_subject(overlay: Overlay, placement: Placement, least: float) -> bool:
    if overlay.central_agreement < least or overlay.agreement < 0.75 * least:
        return False
    # A backdrop or a template is the same to the pixel, except for its subject. A caption leaves a gap too,
    # but one of its two pictures holds the whole of the other.
    widest_gap = 0.75 if max(placement.shares) > 0.97 else 0.25
    return overlay.gap <= widest_gap or overlay.fidelity < 0.99


def _same_picture(overlay: Overlay, placement: Placement) -> bool:
    if placement.shear > 0.04 or max(placement.shares) < 0.7:
        return False
    if min(overlay.agreement, overlay.central_agreement) < 0.5:
        return False
    subject_moved = overlay.gap > 0.55 and overlay.central_agreement < 0.8 and overlay.fidelity < 0.98
    if overlay.gap > 0.75 or subject_moved:
        return False
    # A second photograph differs in framing, in fine detail and in light, all at once; an edit seldom does.
    one_exposure = (
        placement.reframing < 0.025
        or overlay.fidelity > 0.992
        or (overlay.fidelity > 0.9 and overlay.relighting < 0.6)
    )
    return one_exposure and overlay.clash < 0.25


def _same_without_keypoints(overlay: Overlay) -> bool:
    return overlay.agreement > 0.9 and (overlay.difference < 5 or overlay.detailed.mean() > 0.25)


def _verdict(
    alignment: Alignment, placement: Placement, overlay: Overlay | None, *, promoted: bool, copy: bool
) -> Verdict:
    likeness = (
        min(placement.shares) * overlay.agreement / (1 + overlay.difference / 16) if overlay and copy else 0
    )
    agreement = overlay.agreement if overlay else None
    corners = placement.corners.clip(0, 1)
    return Verdict(alignment.inliers, corners, alignment.coverage, agreement, promoted, copy, likeness)
