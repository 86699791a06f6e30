"""Re-ranking by diffusion on a shortlist's own neighbour graph (Zhou and others, 2004)."""

import numpy as np

STEPS = 10


def diffused(scores: np.ndarray, similarities: np.ndarray, neighbours: int, strength: float) -> np.ndarray:
    """`scores`, (n,) and falling, each raised by what flows to it from the best. `similarities` is (n, n)."""
    np.fill_diagonal(similarities, 0)
    nearest = min(neighbours, len(scores) - 1)
    near = similarities >= np.partition(similarities, -nearest, axis=1)[:, -nearest, None]
    graph = np.maximum(similarities, 0) * (near & near.T)
    scale = 1 / np.sqrt(graph.sum(axis=1) + 1e-9)
    graph *= scale * scale[:, None]
    flow = source = (scores - scores[-1]).astype(np.float32)
    for _ in range(STEPS):
        flow = 0.1 * source + 0.9 * graph @ flow
    return scores + strength * flow
