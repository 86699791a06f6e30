"""Ways to find a vocabulary's words: each takes (n, d) float32 samples, n > size, and returns centres."""

import faiss
import numba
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


def one_pass(samples: np.ndarray, size: int, rho: float) -> np.ndarray:
    """Incremental clustering (Vieux, Benois-Pineau and Domenger, 2012), from `size` k-means++ seeds.

    A sample at `rho` or more from every centre opens a cluster, until there are twice `size`. Any other moves
    its nearest centre by eta = 1 / (the cluster's samples so far), which keeps that centre at their mean.
    """
    from sklearn.cluster import kmeans_plusplus  # Slow to import, and few profiles need it.

    seeds, rows = kmeans_plusplus(samples, size, random_state=0, n_local_trials=1)
    return _follow(np.delete(samples, rows, axis=0), seeds, rho**2)


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _follow(samples: np.ndarray, seeds: np.ndarray, rho_squared: float) -> np.ndarray:
    size = len(seeds)
    centres, members = np.concatenate((seeds, seeds)), np.ones(2 * size, np.float32)
    for sample in samples:
        nearest, least = 0, np.float32(np.inf)
        for centre in range(size):
            distance = np.float32(0)
            for axis in range(len(sample)):
                distance += (sample[axis] - centres[centre, axis]) ** 2
            if distance < least:
                nearest, least = centre, distance
        if least >= rho_squared and size < len(centres):
            centres[size] = sample
            size += 1
        else:
            members[nearest] += 1
            centres[nearest] += (sample - centres[nearest]) / members[nearest]
    return centres[:size]
