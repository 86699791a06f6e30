"""Masks on a square grid that is stretched over a picture: (n, side, side) float32, from 0 to 1."""

import numpy as np

from regionseek.values import Frame


def frames_of(masks: np.ndarray) -> np.ndarray:
    """(n, 4): the rectangle with each mask's centre and spread, which a few stray cells hardly move."""
    side = masks.shape[1]
    places = (np.arange(side) + 0.5) / side
    profiles = (
        np.stack([masks.sum(axis=1), masks.sum(axis=2)], axis=1) / masks.sum(axis=(1, 2))[:, None, None]
    )
    centres = profiles @ places
    reach = np.sqrt(3 * (profiles @ places**2 - centres**2) + 0.25 / side**2)
    return np.hstack([centres - reach, centres + reach]).clip(0, 1)


def mask_of(frame: Frame, side: int) -> np.ndarray:
    """(1, side, side): the share of each cell that lies in the frame."""
    across, down = _overlaps(np.array(frame[:2]), np.array(frame[2:]), side)
    return np.outer(down, across)[None]


def faded(rectangle: np.ndarray) -> np.ndarray:
    """A result of `mask_of`, fading from its middle: a box's corners are seldom the thing that was meant."""
    shares = np.stack([rectangle[0].sum(axis=1), rectangle[0].sum(axis=0)]) / rectangle.sum()
    down, across = np.sin(np.pi * (shares.cumsum(axis=1) - shares / 2)).clip(0) ** (2 / 3)
    return rectangle * np.outer(down, across)


def regridded(masks: np.ndarray, side: int) -> np.ndarray:
    edges = np.linspace(0, 1, masks.shape[1] + 1)
    overlaps = _overlaps(edges[:-1], edges[1:], side)
    return overlaps.T @ masks @ overlaps


def _overlaps(starts: np.ndarray, ends: np.ndarray, side: int) -> np.ndarray:
    """(spans, side): the share of each cell of a row that each span covers."""
    cells = np.arange(side)
    shares = np.minimum(cells + 1, ends[:, None] * side) - np.maximum(cells, starts[:, None] * side)
    return shares.clip(0).astype(np.float32)
