"""The last stage of a search: check the best hits' geometry, and move those that pass to the front."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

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


def verify(
    ranking: Ranking,
    by_keypoints: Ranking | None,
    query: Regions,
    load: Load,
    settings: Verification,
    *,
    every_copy: bool = False,
) -> Verified:
    """`by_keypoints` is the keypoint system's own ranking, whose keys are among those of the fused `ranking`.

    `every_copy` looks further down both, for a caller who wants nothing but copies.
    """
    if every_copy:
        settings = replace(
            settings, patience=8 * settings.patience, depth=8 * settings.depth, copies=len(ranking)
        )
    judge, judged = Judge(query, settings.thresholds), dict[int, Verdict | None]()
    if by_keypoints:
        candidates = by_keypoints.keys if every_copy else _likely(by_keypoints, len(query))
        _walk(candidates, judge, load, settings, judged)
    _walk(ranking.keys, judge, load, settings, judged)
    verdicts = {key: verdict for key, verdict in judged.items() if verdict}
    return Verified(_promoted(ranking, verdicts), verdicts)


def _likely(ranking: Ranking, keypoints: int) -> np.ndarray:
    """Those with more votes than chance gives, and the leaders: many copies share out a keypoint's vote."""
    return ranking.keys[ranking.scores >= min(LEAST_VOTES / max(keypoints, 1), 0.8 * ranking.scores[0])]


def _walk(
    keys: np.ndarray, judge: Judge, load: Load, settings: Verification, judged: dict[int, Verdict | None]
) -> None:
    """Adds to `judged`, going down a ranking for as long as hits keep passing."""
    waiting, failures, copies, others = keys.tolist(), 0, 0, 0
    while waiting and failures < settings.patience and others < settings.depth and copies < settings.copies:
        count = settings.patience - failures
        batch, waiting = waiting[:count], waiting[count:]
        if unseen := [key for key in batch if key not in judged]:
            stored = load(unseen)
            judged.update((key, judge(stored[key]) if key in stored else None) for key in unseen)
        for verdict in map(judged.get, batch):
            failures = 0 if verdict and verdict.promoted else failures + 1
            copies, others = (copies + 1, others) if verdict and verdict.copy else (copies, others + 1)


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
