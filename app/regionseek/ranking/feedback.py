"""What a person's judgements say about the systems, and about the images that they did not judge."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from regionseek.ranking.metrics import average_precision
from regionseek.values import Ranking

REPULSION = 0.5
"""However many, the negatives push a query with no more than this share of what holds it (Rocchio, 1971)."""
TRUST = 8.0
"""A system that orders all of many judged pairs rightly gains this factor on one that orders none."""
HALF_TRUST = 4
"""This many judgements earn the square root of that, since a few pairs may be right by luck."""
WITNESSES = 10
"""The best unjudged images, by which a system that saw no query shows that it means the same."""
REACH = 2.0
"""A judgement is e times fainter at a cosine that is lower by 1 over this."""
DOUBT = 0.1
"""The variance of a judgement, against 1 for an image about which nothing is known."""


def _keys(keys: Iterable[int] = ()) -> np.ndarray:
    return np.unique(np.fromiter(keys, np.int64))


@dataclass(frozen=True)
class Feedback:
    """The keys of the images that were judged relevant, and of those that were judged not to be."""

    positive: np.ndarray = field(default_factory=_keys)
    negative: np.ndarray = field(default_factory=_keys)

    @classmethod
    def of(cls, positive: Iterable[int], negative: Iterable[int]) -> Self:
        return cls(_keys(positive), _keys(negative))

    def __bool__(self) -> bool:
        return bool(len(self.keys))

    @property
    def keys(self) -> np.ndarray:
        return np.concatenate([self.positive, self.negative])

    @property
    def pulls(self) -> np.ndarray:
        """How hard each of `keys` pulls the query, which itself counts as 1."""
        push = REPULSION * (1 + len(self.positive)) / (1 + len(self.keys))
        return np.where(self.signs(self.keys) > 0, 1, -push)

    def signs(self, keys: np.ndarray) -> np.ndarray:
        """1 for a positive, -1 for a negative, and 0 for any other image."""
        return np.isin(keys, self.positive).astype(int) - np.isin(keys, self.negative)

    def trust(self, ranking: Ranking) -> float:
        """A factor for the weight of the system that ranked so, by its share of pairs in the right order.

        A pair is a positive and a negative. Where one kind is missing, the unjudged images stand in for it.
        """
        others = ranking.scores[self.signs(ranking.keys) == 0]
        better, worse = (
            ranking.scores_of(each) if len(each) else others for each in (self.positive, self.negative)
        )
        pairs = np.sign(better[:, None] - worse)
        earned = len(self.keys) / (len(self.keys) + HALF_TRUST)
        return TRUST ** (earned * float(pairs.mean()) / 2) if pairs.size else 1

    def agreement(self, ranking: Ranking, reference: Ranking) -> float:
        """From 0 to 1: the average precision of `ranking`, taking the best of `reference` as relevant."""
        ours, theirs = (each.keys[self.signs(each.keys) == 0] for each in (ranking, reference))
        return average_precision(np.isin(ours, theirs[:WITNESSES]), WITNESSES)

    def corrected(self, keys: np.ndarray, likenesses: np.ndarray, similarities: np.ndarray) -> np.ndarray:
        """A shortlist's (n,) likenesses, bent to fit the judged images by Gaussian process regression.

        A positive should be as alike as the best image, and a negative no more than the median one. Each
        error spreads to other images by their (n, n) cosines.
        """
        signs = self.signs(keys)
        if not len(judged := np.flatnonzero(signs)):
            return likenesses
        aims = np.where(signs > 0, likenesses.max(), likenesses.clip(max=np.median(likenesses)))
        kernel = np.exp(REACH * (similarities[:, judged] - 1))
        errors = (aims - likenesses)[judged]
        return likenesses + kernel @ np.linalg.solve(kernel[judged] + DOUBT * np.eye(len(judged)), errors)

    def obeyed(self, ranking: Ranking) -> Ranking:
        """With the positives first and the negatives last. Scores still fall down the list."""
        if not (self and ranking):
            return ranking
        return Ranking.of(
            ranking.keys, ranking.scores + (np.ptp(ranking.scores) + 1) * self.signs(ranking.keys)
        )


NO_FEEDBACK = Feedback()
