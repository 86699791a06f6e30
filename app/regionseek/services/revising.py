"""The systems' ballots, cast again after feedback: from a moved query, and with new weights."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from regionseek.index.base import Index
from regionseek.ranking.feedback import Feedback
from regionseek.services.ballots import NEIGHBOURS, SHARPNESS, Ballot
from regionseek.values import NOTHING

EXPANSION = 4.0
"""Beside the judged images, the best unjudged matches count this many times their usual weight."""
CONTEXT = 0.7
"""The most that a system which saw no query may weigh, as a share of the one that found most."""


@dataclass(frozen=True)
class Revision:
    feedback: Feedback
    allowed: np.ndarray | None
    depth: int
    boxed: bool

    def ballots(self, cast: Mapping[str, Ballot], silent: Mapping[str, Index]) -> dict[str, Ballot]:
        """`silent` are the indexes of the systems that abstained."""
        revised = {name: self._revised(ballot) for name, ballot in cast.items()}
        leader = max(revised.values(), key=lambda ballot: ballot.conviction)
        return revised | {
            name: each for name, index in silent.items() if (each := self._joining(index, leader))
        }

    def _revised(self, ballot: Ballot) -> Ballot:
        """`plain` stays as it was, for confidence is about the query alone."""
        index, keys, pulls = ballot.index, self.feedback.keys, self.feedback.pulls
        query = index.moved(ballot.asked, ballot.query, keys, pulls, boxed=self.boxed)
        for _ in range(ballot.rounds):
            found = index.search(query, self.allowed, NEIGHBOURS + len(keys))
            best = np.flatnonzero(self.feedback.signs(found.keys) == 0)[:NEIGHBOURS]
            weights = np.append(pulls, EXPANSION * found.scores[best].clip(0) ** SHARPNESS)
            query = index.moved(
                ballot.asked, query, np.append(keys, found.keys[best]), weights, boxed=self.boxed
            )
        ranking, weight = index.search(query, self.allowed, self.depth), self.feedback.trust(ballot.plain)
        return replace(ballot, query=query, ranking=ranking or ballot.ranking, weight=ballot.weight * weight)

    def _joining(self, index: Index, leader: Ballot) -> Ballot | None:
        """A system that abstained, as one of whole pictures does from a box, asks with the positives alone.

        It sees their surroundings too, so it counts only as far as it agrees with the leading system.
        """
        if not (query := index.centre(self.feedback.positive)):
            return None
        ranking = index.search(query, self.allowed, self.depth)
        weight = CONTEXT * leader.weight * self.feedback.agreement(ranking, leader.ranking) ** 2
        return Ballot(index, query, ranking, NOTHING, weight, query, 0) if weight else None
