"""The affine map that most keypoints agree on, by a RANSAC that draws no lots (Philbin and others, 2007).

A keypoint has a size and a direction, so one match proposes a whole similarity. The best proposals are all
tried, and the winner is refined by least squares. Points are complex, x + iy, in pixels of the miniatures.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from regionseek.values import Regions
from regionseek.vision.geometry.mirror import folded
from regionseek.vision.keypoints import ANGLE_STEPS

LEAST_COSINE = 0.82
PROPOSALS = 48
TURN_TOLERANCE = 0.45  # Between two matches' similarities, as a share: 26 degrees, or 45% in size.
TOLERANCES = (0.06, 0.03, 0.02)  # For each round of refinement, as shares of the matched area's diagonal.
MOST_STRETCH = 4
GRID = 8
CELLS = np.arange(GRID**2)


@dataclass(frozen=True)
class Constellation:
    """A picture's keypoints, ready to be matched."""

    size: complex
    points: np.ndarray
    arrows: np.ndarray
    """Each keypoint's direction, as long as its size."""
    kept: np.ndarray
    negated: np.ndarray
    """With `kept`, the descriptors, as `folded` gives them."""

    @classmethod
    def of(cls, regions: Regions) -> Self:
        width, height = regions.context["size"].tolist()
        left, top, right, bottom = regions.frames.astype(np.float64).T
        points = (left + right) * (width / 2) + (top + bottom) * (height * 0.5j)
        sizes = np.sqrt(regions.areas.astype(np.float64) * (width * height))
        arrows = sizes * np.exp(regions.traits["angle"] * (2j * np.pi / ANGLE_STEPS))
        return cls(complex(width, height), points, arrows, *folded(regions.traits["rootsift"]))

    def cells(self, points: np.ndarray) -> np.ndarray:
        """Where points fall on a grid over the picture: numbers below GRID squared."""
        column, row = points.real / self.size.real, points.imag / self.size.imag
        return (column * GRID).astype(int) + GRID * (row * GRID).astype(int)


@dataclass(frozen=True)
class Alignment:
    matrix: np.ndarray
    """(2, 3): from the query's miniature to the hit's."""
    inliers: int
    coverage: float
    """Of the query's grid cells in which both pictures have a keypoint, the share that hold an inlier."""


def alignments(query: Constellation, hit: Constellation, least_inliers: int) -> Iterator[Alignment]:
    """The best alignment, then the best among the matches that it leaves over, and so on."""
    if min(len(query.points), len(hit.points)) < least_inliers:
        return
    matches = _matches(query, hit)
    while len(matches[0]) >= least_inliers:
        if not (best := _best(query, hit, *matches)):
            return
        matrix, inliers = best
        points = np.unique(query.points[matches[0][inliers]])  # A keypoint may have two directions.
        longer, shorter = np.linalg.svdvals(matrix[:, :2])
        if len(points) < least_inliers or longer >= MOST_STRETCH * shorter:
            return
        yield Alignment(matrix, len(points), _coverage(query, hit, matrix, points))
        matches = matches[0][~inliers], matches[1][~inliers], matches[2][~inliers]


def _matches(query: Constellation, hit: Constellation) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Mutual nearest neighbours, closest first: the query's rows, the hit's rows, and which are mirrored."""
    handedness = query.negated @ hit.negated.T
    cosines = query.kept @ hit.kept.T
    cosines += np.abs(handedness)
    nearest = cosines.argmax(axis=1)
    closeness = cosines[np.arange(len(nearest)), nearest]
    rows = np.flatnonzero((closeness >= LEAST_COSINE) & (closeness == cosines.max(axis=0)[nearest]))
    rows = rows[np.argsort(-closeness[rows], kind="stable")]
    return rows, nearest[rows], handedness[rows, nearest[rows]] < 0


def _best(
    query: Constellation, hit: Constellation, ours: np.ndarray, theirs: np.ndarray, mirrored: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """The winning map, and which matches are its inliers. None if too few agree to fix a map."""
    sources, targets = query.points[ours], hit.points[theirs]
    turns = hit.arrows[theirs] / np.where(mirrored, query.arrows[ours].conj(), query.arrows[ours])
    support = _support(np.where(mirrored, sources.conj(), sources), targets, turns, mirrored)
    if support.sum(axis=1).max() < 3:
        return None
    # Counting places, not matches, keeps a busy watermark from outvoting the picture under it.
    places = np.hstack([query.cells(sources)[:, None] == CELLS, hit.cells(targets)[:, None] == CELLS])
    spread = np.count_nonzero(support @ places.astype(np.float32), axis=1)
    best = int(np.argmax(spread + support.mean(axis=1)))
    plausible = (mirrored == mirrored[best]) & (abs(turns / turns[best] - 1) < 2 * TURN_TOLERANCE)
    diagonal = min(abs(query.size * turns[best]), abs(hit.size))
    design, inliers = np.stack([sources.real, sources.imag, np.ones(len(ours))], axis=1), support[best]
    for tolerance in TOLERANCES:
        solution = np.linalg.lstsq(design[inliers], targets[inliers])[0]
        inliers = plausible & (abs(design @ solution - targets) < tolerance * diagonal)
        if inliers.sum() <= 3:  # Any three points fit.
            break
    return np.stack([solution.real, solution.imag]), inliers


def _support(sources: np.ndarray, targets: np.ndarray, turns: np.ndarray, mirrored: np.ndarray) -> np.ndarray:
    """(proposals, matches) bool. A proposal's error grows with distance, and so does what it tolerates."""
    first = np.s_[:PROPOSALS, None]
    expected, found = turns[first] * (sources - sources[first]), targets - targets[first]
    near = abs(found - expected) <= 0.2 * abs(found) + np.minimum(abs(turns[first]), 1)
    alike = abs(turns - turns[first]) < TURN_TOLERANCE * abs(turns[first])
    return near & alike & (mirrored == mirrored[first])


def _coverage(query: Constellation, hit: Constellation, matrix: np.ndarray, inliers: np.ndarray) -> float:
    x, y = cv2.invertAffineTransform(matrix) @ [hit.points.real, hit.points.imag, np.ones(len(hit.points))]
    landed = (x + 1j * y)[(x >= 0) & (y >= 0) & (x < query.size.real) & (y < query.size.imag)]
    covered, ours, theirs = (set(query.cells(points).tolist()) for points in (inliers, query.points, landed))
    return len(covered) / len(covered | ours & theirs)
