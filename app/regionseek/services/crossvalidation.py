"""Cross-validating learned weights on one snapshot, with no storage in sight."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from regionseek.profiles.profile import MAX_WEIGHT
from regionseek.ranking.classifiers import folds_of
from regionseek.ranking.metrics import average_precision
from regionseek.ranking.normalise import tabulated
from regionseek.ranking.weighting import leads, learned
from regionseek.services.ranker import Poll, Ranked, Strategy, rank
from regionseek.services.snapshot import Snapshot
from regionseek.values import Signature


@dataclass(frozen=True)
class Probe:
    """An indexed image as a query."""

    label: str
    signatures: Mapping[str, Signature]
    twins: Sequence[int]
    """Itself, and the images with the same bytes. They are left out of its ranking."""
    relevant: np.ndarray
    """Keys, one at least, and no twin's."""


@dataclass(frozen=True)
class Tuning:
    queries: int
    current_map: float
    tuned_map: float
    """Each query is asked with weights that were learned without its fold."""
    weights: dict[str, float]
    """Learned from all queries."""

    @property
    def better(self) -> bool:
        return self.tuned_map > self.current_map


@dataclass(frozen=True)
class CrossValidation:
    snapshot: Snapshot
    probes: Sequence[Probe]
    labelled: np.ndarray
    """By key. Nothing says whether an image without a label is relevant, so it takes no part."""

    def tuning(self, current: Mapping[str, float]) -> Tuning:
        """`current` are the weights to beat, in place of the profile's."""
        pairs = [self._leads(probe) for probe in self.probes]
        folds = folds_of(np.array([probe.label for probe in self.probes], object)).tolist()
        without = {
            held: self._learned([each for each, fold in zip(pairs, folds, strict=True) if fold != held])
            for held in set(folds)
        }
        scores = self._map([current] * len(folds)), self._map([without[fold] for fold in folds])
        return Tuning(len(folds), *scores, self._learned(pairs))

    @property
    def _shipped(self) -> Strategy:
        return Strategy().checked(self.snapshot.generation.profile)

    def _leads(self, probe: Probe) -> np.ndarray:
        ranked = self._ranked(probe, replace(self._shipped, rerank=False))
        keys = np.sort(ranked.ranking.keys)
        table = np.zeros((len(self._shipped.weights), len(keys)))
        if ranked.ballots:
            answering = np.isin(list(self._shipped.weights), list(ranked.ballots))
            table[answering] = tabulated(list(ranked.by_system.values()))[1]
        others = ~np.isin(keys, probe.twins)
        return leads(table[:, others], np.isin(keys[others], probe.relevant))

    def _learned(self, pairs: Sequence[np.ndarray]) -> dict[str, float]:
        start = self._shipped.weights
        weights = learned(np.vstack(pairs), np.array(list(start.values()))).clip(max=MAX_WEIGHT)
        return {name: float(f"{weight:.3g}") for name, weight in zip(start, weights, strict=True)}

    def _map(self, weights: Sequence[Mapping[str, float]]) -> float:
        """With weights for each probe. Rounded, so that a gain too small to print is none."""
        return round(fmean(map(self._average_precision, self.probes, weights)), 3)

    def _average_precision(self, probe: Probe, weights: Mapping[str, float]) -> float:
        keys = self._ranked(probe, Strategy(weights=weights)).ranking.keys
        return average_precision(
            np.isin(keys[~np.isin(keys, probe.twins)], probe.relevant), len(probe.relevant)
        )

    def _ranked(self, probe: Probe, strategy: Strategy) -> Ranked:
        strategy = strategy.checked(self.snapshot.generation.profile)
        return rank(Poll(self.snapshot, {}, strategy, self.labelled, boxed=False, encoded=probe.signatures))
