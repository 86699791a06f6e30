"""Re-ranking by diffusion (Zhou and others, 2004) on a shortlist's graph of mutual neighbours."""

import numpy as np

STEPS = 10
ALPHA = 0.9
"""The share of its score that an image takes from its neighbours at each step."""


def diffused(
    scores: np.ndarray, similarities: np.ndarray, neighbours: int, seeds: int, strength: float
) -> np.ndarray:
    """`scores`, (n,) and falling, each raised by what flows to it from the first `seeds`.

    `similarities` is (n, n), and is overwritten. The best image stays first, and equal scores stay equal.
    """
    bar = scores[min(seeds, len(scores) - 1)]
    spread = bar - scores[-1]
    # Capped, so that a copy of the query neither drowns the other seeds nor sets the size of the gains.
    flow = source = np.clip(scores - bar, 0, spread)
    if not source.any():
        return scores
    graph = _mutual(similarities, min(neighbours, len(scores) - 1))
    scale = 1 / np.sqrt(graph.sum(axis=1) + 1e-9)
    for _ in range(STEPS):
        flow = (1 - ALPHA) * source + ALPHA * scale * (graph @ (scale * flow))
    gains = flow * (strength * spread / flow.max())
    gains[0] = gains.max()
    first_of_equals = np.searchsorted(-scores, -scores)
    return scores + gains[first_of_equals]


def _mutual(similarities: np.ndarray, neighbours: int) -> np.ndarray:
    """Keeps the positive similarities of the pairs that are among each other's nearest."""
    np.fill_diagonal(similarities, 0)
    least = np.partition(similarities, -neighbours, axis=1)[:, -neighbours].clip(0)
    similarities *= (similarities >= least) & (similarities >= least[:, None])
    return similarities
