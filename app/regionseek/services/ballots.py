"""One system's answer to one part of a query: its picture, or its text."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regionseek.index.base import Index
from regionseek.values import Ranking, Signature

NEIGHBOURS = 10
"""The best matches that join the query in each round of expansion."""
SHARPNESS = 2
"""Each counts as its score to this power, so that poor matches hardly move it."""
LEADERS = 3
"""The best matches, whose mean score says how much a system has found."""


@dataclass(frozen=True)
class Ballot:
    index: Index
    query: Signature
    ranking: Ranking
    plain: Ranking
    """The ranking before any expansion, whose scores compare each image with the query alone."""
    weight: float
    asked: Signature
    """The query before any expansion."""
    rounds: int

    @classmethod
    def cast(
        cls,
        index: Index,
        asked: Signature,
        weight: float,
        rounds: int,
        allowed: np.ndarray | None,
        depth: int,
    ) -> Self:
        """With `rounds` of query expansion (Chum and others, 2007) from the regions that matched."""
        query, plain = asked, index.search(asked, allowed, depth)
        ranking = plain
        for left in reversed(range(rounds if plain else 0)):
            weights = ranking.scores[:NEIGHBOURS].clip(0) ** SHARPNESS
            query = index.expanded(asked, ranking.keys[:NEIGHBOURS], weights)
            ranking = index.search(query, allowed, NEIGHBOURS if left else depth)
        return cls(index, query, ranking, plain, weight, asked, rounds)

    @property
    def conviction(self) -> float:
        return float(self.plain.scores[:LEADERS].mean())

    def quietened(self, rate: float, conviction: float) -> Self:
        """Weighing less, the further it falls short of the greatest `conviction` among the systems."""
        return replace(self, weight=self.weight * math.exp(rate * (self.conviction - conviction)))
