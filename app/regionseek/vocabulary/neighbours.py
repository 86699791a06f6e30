"""Three ways to find a descriptor's nearest neighbour, as Ouni (2020) names them.

Each takes (n, d) distinct float32 candidates, n > 1, and returns a finder. That takes (m, d) descriptors, and
returns (m, 2): the rows of the two nearest candidates, nearest first, or -1 where it found no second.
"""

from collections.abc import Callable

import faiss
import numpy as np

from regionseek.vocabulary.clustering import kmeans

Finder = Callable[[np.ndarray], np.ndarray]


def all_pairs(candidates: np.ndarray) -> Finder:
    return lambda asked: faiss.knn(asked, candidates, 2)[1]


def within_clusters(candidates: np.ndarray) -> Finder:
    """Only the nearest of about sqrt(n) clusters is searched. They are not the words, or a phrase would
    always be one word twice.
    """
    centres = faiss.IndexFlatL2(candidates.shape[1])
    centres.add(kmeans(candidates, int(len(candidates) ** 0.5)))
    lists = faiss.IndexIVFFlat(centres, centres.d, centres.ntotal)
    lists.add(candidates)
    return lambda asked: lists.search(asked, 2)[1]


def ball_tree(candidates: np.ndarray) -> Finder:
    """It is exact, so it differs from all pairs only in how it breaks ties."""
    from sklearn.neighbors import BallTree  # Slow to import, and few profiles need it.

    tree = BallTree(candidates)
    return lambda asked: tree.query(asked, 2, return_distance=False)


NEIGHBOURS: dict[str, Callable[[np.ndarray], Finder]] = {
    "nnp": all_pairs,
    "clusternn": within_clusters,
    "ball-tree": ball_tree,
}
