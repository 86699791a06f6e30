"""From a query's regions to one ranking: encode, score each system, fuse, re-rank."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from regionseek.errors import Invalid, UnknownChoice
from regionseek.profiles.profile import MAX_WEIGHT, Profile
from regionseek.ranking.diffusion import diffused
from regionseek.ranking.fusion import FUSIONS
from regionseek.ranking.normalise import tabulated
from regionseek.services.snapshot import Snapshot
from regionseek.values import Ranking, Regions, Signature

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
    by_system: Mapping[str, Ranking]
    """The rankings of the systems that had something to say, with their own scores."""
    locate: Callable[[np.ndarray], np.ndarray]
    """From n rows of `ranking` to the (n, 4) frames where the match lies in those images."""


def rank(
    snapshot: Snapshot,
    asked: Mapping[str, Regions],
    strategy: Strategy,
    *,
    boxed: bool,
    allowed: np.ndarray | None,
    encoded: Mapping[str, Signature] | None = None,
) -> Ranked:
    """`asked` holds the query's regions by extractor. A system whose extractor is missing there abstains.

    `encoded` spares the encoding of an indexed image: its signatures by system, of the snapshot's generation.
    """
    profile = snapshot.generation.profile
    strategy = strategy.checked(profile)
    queries = encoded or {
        name: snapshot.generation.signatures(name, [regions])[0]
        for name in strategy.weights
        if (regions := asked.get(profile.systems[name].extractor))
    }
    by_system = {
        name: ranking
        for name in strategy.weights
        if name in queries
        and (ranking := snapshot.indexes[name].search(queries[name], allowed, profile.depth))
    }
    if not by_system:
        return Ranked(Ranking.of(np.empty(0, np.int64), np.empty(0)), {}, lambda rows: np.empty((0, 4)))
    weights = {name: strategy.weights[name] for name in by_system}
    keys, table = tabulated(list(by_system.values()))
    ranking = Ranking.of(keys, FUSIONS[str(strategy.fusion)](table, np.array(list(weights.values()))))
    # The graph links whole images, so for a box it would spread the score along backgrounds.
    if strategy.rerank and not boxed:
        ranking = _diffused(snapshot, ranking, weights)
    return Ranked(ranking, by_system, partial(_located, snapshot, queries, weights, ranking))


def _diffused(snapshot: Snapshot, ranking: Ranking, weights: Mapping[str, float]) -> Ranking:
    settings = snapshot.generation.profile.diffusion
    keys, scores = ranking.keys[: settings.shortlist], ranking.scores.copy()
    if len(keys) <= settings.seeds:
        return ranking
    similarities = np.zeros((len(keys), len(keys)), np.float32)
    for name, weight in weights.items():
        similarities += weight * snapshot.indexes[name].similarities(keys)
    scores[: len(keys)] = diffused(
        scores[: len(keys)], similarities, settings.neighbours, settings.seeds, settings.strength
    )
    return Ranking.of(ranking.keys, scores)


def _located(
    snapshot: Snapshot,
    queries: Mapping[str, Signature],
    weights: Mapping[str, float],
    ranking: Ranking,
    rows: np.ndarray,
) -> np.ndarray:
    """Each frame comes from the weightiest system that can place the match, or else is the whole image."""
    keys, frames = ranking.keys[rows], np.full((len(rows), 4), np.nan, np.float32)
    for name in sorted(weights, key=weights.__getitem__, reverse=True):
        if (unplaced := np.isnan(frames[:, 0])).any():
            frames[unplaced] = snapshot.indexes[name].locate(queries[name], keys[unplaced])
    return np.where(np.isnan(frames), WHOLE, frames)
