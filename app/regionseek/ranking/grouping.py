"""From pairs of copies to groups of them."""

from collections import defaultdict
from collections.abc import Collection

from scipy.cluster.hierarchy import DisjointSet


def grouped(alike: Collection[tuple[int, int]], holding: Collection[tuple[int, int]]) -> list[set[int]]:
    """`alike` pairs are much the same all over. In a `holding` pair, the second is a small part of the first.

    A picture joins what it holds only if that is one thing, or else a collage would join all its parts.
    """
    groups = DisjointSet(key for pair in (*alike, *holding) for key in pair)
    for pair in alike:
        groups.merge(*pair)
    while True:
        held = defaultdict(set)
        for whole, part in holding:
            if not groups.connected(whole, part):
                held[groups[whole]].add(groups[part])
        if not (joins := [(whole, *parts) for whole, parts in held.items() if len(parts) == 1]):
            return [group for group in groups.subsets() if len(group) > 1]
        for pair in joins:
            groups.merge(*pair)
