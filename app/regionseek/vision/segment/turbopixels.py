"""TurboPixels (Levinshtein and others, 2009): seeds on a grid grow by a level set, slowed by edges.

The fronts are the zeros of `levels`, which is negative inside them and near the distance to them outside.
"""

from collections.abc import Sequence

import cv2
import numba
import numpy as np

SIGMA = 1.5
STIFFNESS = 0.3
"""How much a front slows where it bulges."""
BETA = 1.0
"""How hard an edge holds a front back."""
TIME_STEP = 0.5
STEPS = 8
"""The skeleton and the distances are renewed after this many steps."""
STALL = 0.01
"""Growth ends when those steps add less than this share to the claimed area."""
SEED_RADIUS = 1.5
RING = np.ones((3, 3), np.uint8)


def turbopixels(pixels: np.ndarray, scales: Sequence[float], smallest: int) -> list[np.ndarray]:
    """Labels, (rows, columns), for each scale: about that many segments, of `smallest` pixels on average."""
    grey = cv2.GaussianBlur(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), SIGMA)
    gradient = np.hypot(*_slopes(grey))
    return [_segments(gradient, max(grey.size / count, smallest) ** 0.5) for count in scales]


def _segments(gradient: np.ndarray, pitch: float) -> np.ndarray:
    surroundings = cv2.GaussianBlur(gradient, (0, 0), pitch / 2.5)
    affinity = np.exp(-12.7 * gradient / (10 + surroundings))
    seeds = _seeds(gradient, pitch)
    claimed = grown(seeds, affinity, rounds=round(2 * pitch))
    # A front that fell back may have left crumbs behind, which are no segments.
    components = cv2.connectedComponents(claimed.view(np.uint8))[1]
    return _nearest(np.isin(components, components[seeds]))[1] - 1


def _seeds(gradient: np.ndarray, pitch: float) -> np.ndarray:
    """True at each grid point, once it has moved to the lowest gradient within a quarter of the pitch."""
    counts = [max(round(side / pitch), 1) for side in gradient.shape]
    ys, xs = (
        ((np.arange(n) + 0.5) * side / n).astype(int) for n, side in zip(counts, gradient.shape, strict=True)
    )
    reach = int(pitch / 4)
    moves = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    moves = moves[np.argsort(np.hypot(*moves.T), kind="stable")]  # On flat ground a seed stays.
    grid = np.stack(np.meshgrid(ys, xs), axis=-1).reshape(-1, 1, 2)
    places = (grid + moves[np.hypot(*moves.T) <= reach]).clip(0, np.array(gradient.shape) - 1)
    lowest = places[np.arange(len(places)), gradient[places[..., 0], places[..., 1]].argmin(axis=1)]
    seeds = np.zeros(gradient.shape, bool)
    seeds[*lowest.T] = True
    return seeds


def grown(seeds: np.ndarray, affinity: np.ndarray, rounds: int) -> np.ndarray:
    """The claimed area. Fronts stand still on the skeleton of the rest, so two never touch."""
    forces = np.stack([affinity, *_slopes(affinity)])
    distances, zones = _nearest(seeds)
    levels = np.where(_skeleton(zones) & ~seeds, SEED_RADIUS, distances - SEED_RADIUS)
    area = 0
    for _ in range(rounds):
        levels = _evolved(levels, forces, ~(_skeleton(zones) | seeds))
        before, area = area, int(np.count_nonzero(levels < 0))
        if area - before < STALL * area:
            break
        distances, zones = _nearest(levels < 0)
        # Next to a front the levels stay, since they hold its place to a fraction of a pixel.
        levels = np.where(distances > 1.5, distances - 0.5, np.minimum(levels, distances))
    return levels < 0


def _nearest(claimed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's distance to the claimed area, and the number, from 1, of the nearest part of it."""
    return cv2.distanceTransformWithLabels((~claimed).view(np.uint8), cv2.DIST_L2, 5)


def _skeleton(zones: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(zones.astype(np.float32), cv2.MORPH_GRADIENT, RING) > 0


def _slopes(plane: np.ndarray) -> list[np.ndarray]:
    return [cv2.Sobel(plane, cv2.CV_32F, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1))]


def _evolved(levels: np.ndarray, forces: np.ndarray, free: np.ndarray) -> np.ndarray:
    pace = free * np.float32(TIME_STEP)
    for _ in range(STEPS):
        levels = _step(cv2.copyMakeBorder(levels, 1, 1, 1, 1, cv2.BORDER_REPLICATE), forces, pace)
    return levels


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _step(padded: np.ndarray, forces: np.ndarray, pace: np.ndarray) -> np.ndarray:
    """One upwind step. `forces` is the affinity and its two slopes. All is float32, for the vector units."""
    zero, half, one, tiny = np.float32(0), np.float32(0.5), np.float32(1), np.float32(1e-6)
    result = np.empty_like(pace)
    for y in range(len(pace)):
        above, row, below = padded[y], padded[y + 1], padded[y + 2]
        for x in range(pace.shape[1]):
            here = row[x + 1]
            left, right, up, down = here - row[x], here - row[x + 2], here - above[x + 1], here - below[x + 1]
            dx, dy = (left - right) * half, (up - down) * half
            twist = (below[x + 2] - below[x] - above[x + 2] + above[x]) * half
            squares = dx * dx + dy * dy + tiny
            inverse = one / np.sqrt(squares)
            bend = (left + right) * dy * dy + (up + down) * dx * dx + twist * dx * dy
            curvature = min(max(-bend * inverse / squares, -one), one)
            doublet = max((dx * forces[1, y, x] + dy * forces[2, y, x]) * inverse, zero)
            speed = forces[0, y, x] * (one - np.float32(STIFFNESS) * curvature) - np.float32(BETA) * doublet
            way = one if speed > zero else -one
            across, along = max(way * left, way * right, zero), max(way * up, way * down, zero)
            slope = np.sqrt(across * across + along * along)
            result[y, x] = here - pace[y, x] * min(max(speed, -one), one) * slope
    return result
