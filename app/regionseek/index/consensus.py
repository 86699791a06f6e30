"""Where in an image a match lies, given that several nested regions match about as well."""

import numpy as np

TEMPERATURE = 0.05
"""A region whose cosine is lower by this much is e times less likely to be the thing."""


def consensus(frames: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """From each image's (n, k, 4) frames and (n, k) cosines, falling, the one of best expected overlap.

    A piece of a logo matches as well as the whole logo, so larger regions are believed more. NaN if an
    image's cosines are all -inf, or its frames are all empty.
    """
    areas = (frames[..., 2:] - frames[..., :2]).prod(axis=-1)
    beliefs = np.exp((cosines - cosines[:, :1].clip(-1)) / TEMPERATURE) * np.sqrt(areas)
    ours, theirs = frames[:, :, None], frames[:, None]
    sides = np.minimum(ours[..., 2:], theirs[..., 2:]) - np.maximum(ours[..., :2], theirs[..., :2])
    shared = sides.clip(0).prod(axis=-1)
    overlaps = shared / (areas[:, :, None] + areas[:, None] - shared).clip(1e-9)
    expected = np.einsum("nij,nj->ni", overlaps, beliefs) * np.isfinite(cosines)
    chosen = frames[np.arange(len(frames)), expected.argmax(axis=1)]
    return np.where(beliefs.any(axis=1, keepdims=True), chosen, np.float32("nan"))
