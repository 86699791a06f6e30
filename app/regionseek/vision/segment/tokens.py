"""Groups a grid of transformer tokens into nested regions, by merging the most alike neighbours first."""

import numba
import numpy as np


def nested_masks(tokens: np.ndarray, count: int) -> np.ndarray:
    """The top of the merge tree of (side, side, width) tokens: (count, side, side) masks, the whole first."""
    side = len(tokens)
    cells = np.arange(side * side).reshape(side, side)
    ends = np.hstack([[cells[:, :-1].ravel(), cells[:, 1:].ravel()], [cells[:-1].ravel(), cells[1:].ravel()]])
    masks, parents = merge_tree(tokens.reshape(side * side, -1), ends)
    return masks[np.argsort(-parents, kind="stable")[:count]].reshape(-1, side, side).astype(np.float32)


@numba.njit(cache=True, nogil=True, fastmath=True)
def merge_tree(
    points: np.ndarray, ends: np.ndarray, size_power: float = 0.5
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's points, (2n - 1, n) bool, and its parent. `ends`, (2, edges), says which points touch.

    A `size_power` of 1 is Ward's rule. Less keeps a small, distinct object apart for longer.
    """
    n = len(points)
    means, sizes = np.vstack((points, points[1:])), np.ones(2 * n - 1, np.float32)
    masks, parents = np.eye(2 * n - 1, n, 0, np.bool_), np.full(2 * n - 1, 2 * n - 1)
    first, second = ends[0].copy(), ends[1].copy()
    costs = np.array([_cost(means, sizes, first[e], second[e], size_power) for e in range(len(first))])
    linked_to = np.zeros(2 * n - 1, np.int64)
    for node in range(n, 2 * n - 1):
        a, b = first[costs.argmin()], second[costs.argmin()]
        sizes[node], masks[node], parents[a], parents[b] = (
            sizes[a] + sizes[b],
            masks[a] | masks[b],
            node,
            node,
        )
        means[node] = (sizes[a] * means[a] + sizes[b] * means[b]) / sizes[node]
        for edge in range(len(first)):
            first_merged, second_merged = parents[first[edge]] == node, parents[second[edge]] == node
            other = second[edge] if first_merged else first[edge]
            if first_merged != second_merged and linked_to[other] != node and costs[edge] < 1e30:
                first[edge], second[edge], linked_to[other] = node, other, node
                costs[edge] = _cost(means, sizes, node, other, size_power)
            elif first_merged or second_merged:
                costs[edge] = 1e30
    return masks, parents


@numba.njit(cache=True, nogil=True, fastmath=True)
def _cost(means: np.ndarray, sizes: np.ndarray, a: int, b: int, size_power: float) -> float:
    distance = np.float32(0)
    for column in range(means.shape[1]):
        distance += (means[a, column] - means[b, column]) ** 2
    return distance * (sizes[a] * sizes[b] / (sizes[a] + sizes[b])) ** size_power
