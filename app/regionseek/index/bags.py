"""Bags of words, image by image: the signatures that postings are made from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from regionseek.values import Signature

FRAME_STEPS = 255
ENTRY = ("words", "weights", "frames")


def signature(words: np.ndarray, weights: np.ndarray, frames: np.ndarray, misfit: float = 0.0) -> Signature:
    """n distinct words below 65,536, rising; their positive weights, of unit length; and (n, 4) frames."""
    steps = np.rint(frames.astype(np.float32).clip(0, 1) * FRAME_STEPS).astype(np.uint8)
    arrays = {"words": words.astype(np.uint16), "weights": weights.astype(np.float16), "frames": steps}
    return Signature(arrays, misfit)


@dataclass(frozen=True)
class Bags:
    """Signatures end to end: each key owns the next `lengths` entries of `words`, `weights` and `frames`."""

    keys: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    lengths: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    words: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint16))
    weights: np.ndarray = field(default_factory=lambda: np.empty(0, np.float16))
    frames: np.ndarray = field(default_factory=lambda: np.empty((0, 4), np.uint8))

    @classmethod
    def of(cls, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        lengths = np.array([len(each.arrays["words"]) for each in signatures], np.int64)
        entries = (np.concatenate([each.arrays[name] for each in signatures]) for name in ENTRY)
        return cls(np.array(keys, np.int64), lengths, *entries)

    @classmethod
    def joined(cls, several: Sequence["Bags"]) -> Self:
        columns = zip(*(bags.arrays().values() for bags in [Bags(), *several]), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: np.ndarray) -> "Bags":
        lengths = self.lengths[rows]
        entries = np.repeat(self.ends[rows] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
        return Bags(self.keys[rows], lengths, *(getattr(self, name).take(entries, axis=0) for name in ENTRY))

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in ("keys", "lengths", *ENTRY)}

    def owners(self) -> np.ndarray:
        """Each entry's row."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def ends(self) -> np.ndarray:
        return np.cumsum(self.lengths)
