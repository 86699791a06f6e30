"""What stays at hand of a part whose signatures lie in Milvus, and the way to the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from regionseek.values import Arrays, Signature

Point = np.ndarray | dict[int, float]
"""What Milvus takes inner products of: a float32 vector, or weights by word."""


class Table(Protocol):
    """One system's signatures of one generation. It may also hold images that are deleted, or yet to come."""

    def nearest(
        self, point: Point, among: range | np.ndarray, but: np.ndarray, count: int, share: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Keys and estimated products of `count` points, falling. It reads about this `share` of them all."""

    def signatures(self, keys: np.ndarray, tokens: Sequence[str]) -> dict[int, Signature]:
        """Raises unless it holds these parts."""


@dataclass(frozen=True)
class Roster:
    table: Table
    token: str
    keys: np.ndarray
    frequencies: np.ndarray
    """For each word, the number of these images that hold it. Empty for vectors."""

    @staticmethod
    def arrays_of(keys: Sequence[int], signatures: Sequence[Signature]) -> Arrays:
        words = np.concatenate([each.arrays.get("words", np.empty(0, np.uint16)) for each in signatures])
        return {"keys": np.array(keys, np.int64), "frequencies": np.bincount(words).astype(np.int32)}
