"""From a query's regions to one ranking: encode, score each system, fuse, re-rank."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from regionseek.errors import Invalid, UnknownChoice
from regionseek.profiles.profile import MAX_WEIGHT, Diffusion, Profile
from regionseek.ranking.diffusion import likenesses
from regionseek.ranking.feedback import NO_FEEDBACK, Feedback
from regionseek.ranking.fusion import FUSIONS
from regionseek.ranking.normalise import tabulated
from regionseek.services.ballots import Ballot
from regionseek.services.revising import Revision
from regionseek.services.snapshot import Snapshot
from regionseek.values import NOTHING, Ranking, Regions, Signature

TEXT = ".text"
"""Follows a system's name, for its answer to a text."""
WHOLE = np.array([0, 0, 1, 1], np.float32)


@dataclass(frozen=True)
class Strategy:
    """How a caller wants to search. What is left out comes from the profile."""

    fusion: str | None = None
    systems: tuple[str, ...] | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    rerank: bool = True

    def checked(self, profile: Profile) -> "Strategy":
        """The same with every default filled in, and without the systems that weigh nothing."""
        fusion = profile.fusion if self.fusion is None else self.fusion
        if fusion not in FUSIONS:
            raise UnknownChoice.among("fusion rule", fusion, FUSIONS)
        for name in (*(self.systems or ()), *self.weights):
            if name not in profile.systems:
                raise UnknownChoice.among("system", name, profile.systems)
        if not all(0 <= weight <= MAX_WEIGHT for weight in self.weights.values()):
            raise Invalid(f"A weight is a number from 0 to {MAX_WEIGHT:.0f}.")
        weights = {
            name: weight
            for name, system in profile.systems.items()
            if (self.systems is None or name in self.systems)
            and (weight := self.weights.get(name, system.weight))
        }
        if not weights:
            raise Invalid("Ask one system at least, with a weight above 0.")
        return Strategy(fusion, tuple(weights), weights, self.rerank)


@dataclass(frozen=True)
class Ranked:
    ranking: Ranking
    ballots: Mapping[str, Ballot]
    """Of the systems that had something to say."""
    neighbourhoods: Callable[[], Ranking]
    """The shortlist, by how alike each image's neighbourhood is to the query's."""

    @property
    def by_system(self) -> dict[str, Ranking]:
        return {name: ballot.ranking for name, ballot in self.ballots.items()}

    def locate(self, rows: np.ndarray) -> np.ndarray:
        """From n rows of `ranking` to the (n, 4) frames where the match lies in those images.

        Each comes from the weightiest system that can place the match, or else is the whole image.
        """
        keys, frames = self.ranking.keys[rows], np.full((len(rows), 4), np.nan, np.float32)
        for ballot in sorted(self.ballots.values(), key=lambda ballot: -ballot.weight):
            if (unplaced := np.isnan(frames[:, 0])).any():
                frames[unplaced] = ballot.index.locate(ballot.query, keys[unplaced])
        return np.where(np.isnan(frames), WHOLE, frames)


@dataclass(frozen=True)
class Poll:
    """One query, put to a snapshot's systems. Each is asked once, and a system with no regions abstains."""

    snapshot: Snapshot
    asked: Mapping[str, Regions]
    """The picture's regions by extractor."""
    strategy: Strategy
    """As `Strategy.checked` gives it."""
    allowed: np.ndarray | None
    boxed: bool
    """Only then is the query expanded, which would drown a whole picture's few true matches."""
    encoded: Mapping[str, Signature] | None = None
    """An indexed image's signatures by system, of the snapshot's generation, which spare encoding it."""
    _cast: dict[str, Ballot | None] = field(default_factory=dict)

    def ballot(self, system: str) -> Ballot | None:
        if system in self.strategy.weights and system not in self._cast:
            self._cast[system] = self._ask(system)
        return self._cast.get(system)

    def ballots(self) -> dict[str, Ballot]:
        ballots = {name: ballot for name in self.strategy.weights if (ballot := self.ballot(name))}
        if not (ballots and self.strategy.rerank):
            return ballots
        systems = self.snapshot.generation.profile.systems
        greatest = max(ballot.conviction for ballot in ballots.values())
        return {name: each.quietened(systems[name].quieting, greatest) for name, each in ballots.items()}

    def _ask(self, name: str) -> Ballot | None:
        profile, index = self.snapshot.generation.profile, self.snapshot.indexes[name]
        if not (query := self._signature(name)):
            return None
        rounds = profile.systems[name].expansion if self.boxed and self.strategy.rerank else 0
        ballot = Ballot.cast(index, query, self.strategy.weights[name], rounds, self.allowed, profile.depth)
        return ballot if ballot.ranking else None

    def _signature(self, name: str) -> Signature | None:
        if self.encoded:
            return self.encoded.get(name)
        generation = self.snapshot.generation
        bag = self.asked.get(generation.profile.systems[name].extractor)
        return generation.signatures(name, [bag])[0] if bag else None


def rank(poll: Poll, read: Mapping[str, Regions] | None = None, feedback: Feedback = NO_FEEDBACK) -> Ranked:
    """`read` holds the text's regions by extractor."""
    snapshot, strategy, allowed, boxed = poll.snapshot, poll.strategy, poll.allowed, poll.boxed
    profile, told = snapshot.generation.profile, Poll(snapshot, read or {}, strategy, allowed, boxed=True)
    ballots = poll.ballots() | {name + TEXT: each for name, each in told.ballots().items()}
    if not ballots:
        return Ranked(NOTHING, {}, lambda: NOTHING)
    if feedback:
        silent = {
            name: snapshot.indexes[name] for name in strategy.weights if not {name, name + TEXT} & {*ballots}
        }
        ballots = Revision(feedback, allowed, profile.depth, boxed).ballots(ballots, silent)
    keys, table = tabulated([ballot.ranking for ballot in ballots.values()])
    weights = np.array([ballot.weight for ballot in ballots.values()])
    ranking = Ranking.of(keys, FUSIONS[str(strategy.fusion)](table, weights))
    if boxed and not profile.diffusion.boxes:
        return Ranked(ranking, ballots, lambda: NOTHING)
    diffused = cache(partial(_diffused, ranking, list(ballots.values()), profile.diffusion, feedback))
    return Ranked(diffused()[0] if strategy.rerank else ranking, ballots, lambda: diffused()[1])


def _diffused(
    ranking: Ranking, ballots: list[Ballot], settings: Diffusion, feedback: Feedback
) -> tuple[Ranking, Ranking]:
    """The ranking after diffusion, and `Ranked.neighbourhoods`."""
    keys, scores = ranking.keys[: settings.shortlist], ranking.scores.copy()
    similarities, weight = np.zeros((len(keys), len(keys)), np.float32), 0.0
    for ballot in ballots if len(keys) else ():
        if (cosines := ballot.index.similarities(ballot.query, keys)) is not None:
            similarities, weight = similarities + ballot.weight * cosines, weight + ballot.weight
    if not weight:
        return ranking, NOTHING
    alike = likenesses(scores[: len(keys)] / weight, similarities / weight, settings.neighbours)
    if feedback:
        alike = feedback.corrected(keys, alike, similarities / weight)
    scores[: len(keys)] += settings.strength * weight * (alike - alike.min())
    return Ranking.of(ranking.keys, scores), Ranking.of(keys, alike)
