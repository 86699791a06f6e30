"""Re-ranking by neighbourhoods, which diffusion (Zhou and others, 2004) finds on a shortlist's graph.

Plain diffusion lifts whatever is linked to the best images, which harms a query with few true matches. Here
the query and each image are replaced by the mean of their neighbourhood, and those means are compared. A
tight group of three is its own neighbourhood, and so is a loose one of a hundred.
"""

import math

import numpy as np
from scipy.linalg import lapack

ALPHA = 0.9
"""The share of its score that an image takes from its neighbours at each step."""
LINK = 0.05
"""A link whose cosine is lower by this much is e times weaker."""
FAINT = 0.3
"""Links with a lower cosine carry next to nothing, even from an image that has no better ones."""
SEED = 0.7
"""An image whose score is lower by this much is e times less of a seed."""


def likenesses(scores: np.ndarray, similarities: np.ndarray, neighbours: int) -> np.ndarray:
    """(n,) cosines between each image's neighbourhood and the query's.

    `scores` is (n,), falling, in standard deviations; `similarities` is (n, n) cosines. The best image is
    the most alike, and images with equal scores are equally so.
    """
    reach = _reach(_mutual(similarities, min(neighbours, len(scores))))
    seeds = np.exp((scores - scores[0]).clip(-40) / SEED, dtype=np.float32)
    members = np.sqrt(np.vstack([reach @ seeds, reach]))
    products = members @ similarities
    lengths = np.sqrt(np.einsum("ij,ij->i", products, members).clip(1e-12))
    cosines = members[1:] @ products[0] / (lengths[1:] * lengths[0])
    cosines[0] = cosines.max()
    first_of_equals = np.searchsorted(-scores, -scores)
    return cosines[first_of_equals]


def _mutual(similarities: np.ndarray, neighbours: int) -> np.ndarray:
    """The weights of the links between images that are among each other's nearest."""
    links = similarities - 3 * np.eye(len(similarities), dtype=np.float32)
    least = np.partition(links, -neighbours, axis=1)[:, -neighbours]
    return np.exp((links - 1) / LINK) * ((links >= least) & (links >= least[:, None]))


def _reach(graph: np.ndarray) -> np.ndarray:
    """(n, n): how much of each image's score ends up at each other."""
    scale = 1 / np.sqrt(graph.sum(axis=1) + math.exp((FAINT - 1) / LINK))
    system = np.eye(len(graph), dtype=np.float32) - ALPHA * graph * scale * scale[:, None]
    # It is symmetric and positive definite, and Cholesky in float32 takes a fifth of NumPy's time.
    triangle = lapack.spotri(lapack.spotrf(system.T)[0], overwrite_c=True)[0]
    return np.maximum(triangle, triangle.T).clip(0)
