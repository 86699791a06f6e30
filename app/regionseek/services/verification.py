"""The last stage of a search: check the best hits' geometry, and move those that pass to the front."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regionseek.profiles.verification import Verification
from regionseek.values import Ranking, Regions
from regionseek.vision.geometry.verdict import Judge, Verdict

Load = Callable[[Sequence[int]], Mapping[int, Regions]]
"""From keys to those images' stored keypoints. It leaves out images that have gone."""

LEAST_VOTES = 1.0
"""Unrelated pictures gather about this many keypoints' votes by chance."""


@dataclass(frozen=True)
class Verified:
    ranking: Ranking
    """Copies, the least edited first; then the other promoted hits, and then the rest, both as they stood."""
    verdicts: Mapping[int, Verdict]
    """By key, for the hits in which something lines up with the query."""


@dataclass(frozen=True)
class Verifier:
    """For one query. It follows the keypoint system's own ranking, and then the fused one."""

    judge: Judge
    load: Load
    settings: Verification
    every_copy: bool = False
    """Look further down both, for a caller who wants nothing but copies."""
    _judged: dict[int, Verdict | None] = field(default_factory=dict)

    def follow(self, by_keypoints: Ranking) -> None:
        if by_keypoints:
            self._walk(by_keypoints.keys if self.every_copy else _likely(by_keypoints, len(self.judge.query)))

    def verified(self, ranking: Ranking) -> Verified:
        self._walk(ranking.keys)
        verdicts = {key: verdict for key, verdict in self._judged.items() if verdict}
        return Verified(_promoted(ranking, verdicts), verdicts)

    def _walk(self, keys: np.ndarray) -> None:
        """Goes down a ranking for as long as hits keep passing."""
        limits = self.settings
        if self.every_copy:
            limits = replace(limits, patience=8 * limits.patience, depth=8 * limits.depth, copies=len(keys))
        waiting, failures, copies, others = keys.tolist(), 0, 0, 0
        while waiting and failures < limits.patience and others < limits.depth and copies < limits.copies:
            count = limits.patience - failures
            batch, waiting = waiting[:count], waiting[count:]
            for verdict in self._verdicts(batch):
                failures = 0 if verdict and verdict.promoted else failures + 1
                copies, others = (copies + 1, others) if verdict and verdict.copy else (copies, others + 1)

    def _verdicts(self, keys: Sequence[int]) -> list[Verdict | None]:
        if unseen := [key for key in keys if key not in self._judged]:
            stored = self.load(unseen)
            self._judged.update((key, self.judge(stored[key]) if key in stored else None) for key in unseen)
        return [self._judged[key] for key in keys]


def _likely(ranking: Ranking, keypoints: int) -> np.ndarray:
    """Those with more votes than chance gives, and the leaders: many copies share out a keypoint's vote."""
    return ranking.keys[ranking.scores >= min(LEAST_VOTES / max(keypoints, 1), 0.8 * ranking.scores[0])]


def _promoted(ranking: Ranking, verdicts: Mapping[int, Verdict]) -> Ranking:
    """Each step up is longer than the fused scores' whole range, so that scores still fall down the list."""
    promoted = {key: verdict for key, verdict in verdicts.items() if verdict.promoted}
    if not promoted:
        return ranking
    scores, best = ranking.scores.copy(), ranking.scores.max()
    step = np.ptp(scores) + 1
    for row in np.flatnonzero(np.isin(ranking.keys, list(promoted))):
        verdict = promoted[int(ranking.keys[row])]
        scores[row] = best + step * (2 + verdict.likeness) if verdict.copy else scores[row] + step
    return Ranking.of(ranking.keys, scores)
