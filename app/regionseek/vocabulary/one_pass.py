"""Incremental clustering (Vieux, Benois-Pineau and Domenger, 2012), from k-means++ seeds.

Both steps are defined a sample at a time. Here a block of samples shares one matrix product, and what changed
within the block is then put right, so the outcome is the definition's.
"""

import numba
import numpy as np

BLOCK = 128


def one_pass(samples: np.ndarray, size: int, rho: float) -> np.ndarray:
    """Centres for (n, d) distinct float32 samples, n > `size`.

    A sample at `rho` or more from every centre opens a cluster, until there are twice `size`. Any other moves
    its nearest centre by eta = 1 / (the cluster's samples so far), which keeps that centre at their mean.
    """
    rows = seed_rows(samples, size, np.random.default_rng(0))
    centres, members = np.tile(samples[rows], (2, 1)), np.ones(2 * size, np.float32)
    offsets, rest = _offsets(centres), np.delete(samples, rows, axis=0)
    for start in range(0, len(rest), BLOCK):
        block = rest[start : start + BLOCK]
        room = size + len(block)
        closeness = block @ centres[:room].T
        closeness -= offsets[:room]
        size = _follow(block, closeness, centres, offsets, members, size, rho**2)
    return centres[:size]


def seed_rows(samples: np.ndarray, size: int, rng: np.random.Generator) -> list[int]:
    """k-means++ (Arthur and Vassilvitskii, 2007): each seed is drawn by its squared distance to those before.

    A block is drawn by the distances as they stood. Each draw is then kept with the share of its distance
    that the seeds kept before it have left, which is rejection sampling.
    """
    offsets, halves = _offsets(samples), np.full(len(samples), np.inf)
    rows = fresh = [int(rng.integers(len(samples)))]
    while len(rows) < size:
        closeness = samples[fresh] @ samples.T
        closeness -= offsets[fresh, None]
        halves = np.minimum(halves, (offsets - closeness.max(axis=0)).clip(1e-12))
        halves[fresh] = 0
        drawn = rng.choice(len(samples), min(BLOCK, size - len(rows)), p=halves / halves.sum())
        between = offsets[drawn] + offsets[drawn, None] - samples[drawn] @ samples[drawn].T
        between[drawn == drawn[:, None]] = 0
        bars, left, fresh = halves[drawn] * rng.random(len(drawn)), halves[drawn], []
        for place, row in enumerate(drawn.tolist()):
            if left[place] > bars[place]:
                fresh.append(row)
                left = np.minimum(left, between[place])
        rows = rows + fresh
    return rows


def _offsets(points: np.ndarray) -> np.ndarray:
    """Half the squared lengths. A centre's product with a sample, less this, is greatest for the nearest."""
    return np.einsum("ij,ij->i", points, points) / 2


@numba.njit(cache=True, nogil=True)
def _follow(
    block: np.ndarray,
    closeness: np.ndarray,
    centres: np.ndarray,
    offsets: np.ndarray,
    members: np.ndarray,
    size: int,
    rho_squared: float,
) -> int:
    """Moves or opens a centre for each sample, and returns their new number."""
    for row, sample in enumerate(block):
        moved = _greatest(closeness[row, :size])
        if np.square(sample - centres[moved]).sum() >= rho_squared and size < len(centres):
            moved, size = size, size + 1
            centres[moved] = sample
        else:
            members[moved] += 1
            centres[moved] += (sample - centres[moved]) / members[moved]
        offsets[moved] = centres[moved] @ centres[moved] / 2
        if row + 1 < len(block):
            closeness[row + 1 :, moved] = block[row + 1 :] @ centres[moved] - offsets[moved]
    return size


@numba.njit(cache=True, nogil=True)
def _greatest(values: np.ndarray) -> int:
    """Several times quicker than numba's `argmax`, which looks out for NaN."""
    best, most = 0, values[0]
    for place in range(len(values)):
        if values[place] > most:
            best, most = place, values[place]
    return best
