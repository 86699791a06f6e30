"""k-means: from (n, d) float32 samples, n > size, to centres."""

import faiss
import numpy as np

ITERATIONS = 4


def kmeans(samples: np.ndarray, size: int) -> np.ndarray:
    clustering = faiss.Kmeans(
        samples.shape[1],
        size,
        niter=ITERATIONS,
        min_points_per_centroid=1,
        max_points_per_centroid=len(samples),
    )
    clustering.train(samples)
    return np.asarray(clustering.centroids)
