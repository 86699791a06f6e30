"""One question to one snapshot, with no storage in sight: rank, then verify."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from regionseek.errors import Invalid
from regionseek.profiles.profile import Profile
from regionseek.ranking.confidence import NEIGHBOURHOOD, VERIFIED, Calibration, uncalibrated
from regionseek.ranking.feedback import NO_FEEDBACK, Feedback
from regionseek.ranking.normalise import shares
from regionseek.services.ranker import TEXT, Poll, Ranked, Strategy, rank
from regionseek.services.snapshot import Snapshot
from regionseek.services.verification import Verified, Verifier
from regionseek.values import Frame, Ranking, Regions, Signature
from regionseek.vision.geometry.verdict import Judge, Verdict

Load = Callable[[str, Sequence[int]], Mapping[int, Regions]]
"""From an extractor's name and some keys to those images' stored regions."""


@dataclass(frozen=True)
class Question:
    asked: Mapping[str, Regions] = field(default_factory=dict)
    """The picture's, or its box's, regions by extractor. Some may be still to come, and are waited for."""
    frame: Frame | None = None
    read: Mapping[str, Regions] = field(default_factory=dict)
    """The text's regions by extractor."""
    encoded: Mapping[str, Signature] | None = None
    """An indexed image's signatures, which spare encoding `asked`."""
    twins: Sequence[int] = ()
    """The images with the picture's very bytes. They need no verifying."""
    only_copies: bool = False
    feedback: Feedback = NO_FEEDBACK


@dataclass(frozen=True)
class Standing:
    score: float
    rank: int
    share: float
    """Of the hit's normalised scores, each times its system's weight. A hit's shares sum to 1."""


@dataclass(frozen=True)
class Answer:
    profile: Profile
    question: Question
    ranked: Ranked
    ranking: Ranking
    """After verification, and without the twins."""
    verdicts: Mapping[int, Verdict]

    def frames(self, keys: np.ndarray) -> np.ndarray:
        """(n, 4): where the match lies in these ranked images; NaN if the question was about no part."""
        frames = np.full((len(keys), 4), np.nan, np.float32)
        if len(keys) and (self.question.frame or self.question.read):
            order = np.argsort(self.ranked.ranking.keys)
            frames[:] = self.ranked.locate(
                order[np.searchsorted(self.ranked.ranking.keys, keys, sorter=order)]
            )
        for row, key in enumerate(keys.tolist()):
            if (verdict := self.verdicts.get(key)) and verdict.promoted:
                frames[row] = verdict.frame
        return frames

    def confidences(self, keys: np.ndarray) -> np.ndarray:
        """(n,), from 0 to 1, for these ranked images. With a picture and a text, the lower of the two."""
        calibrations: Mapping[Any, Calibration] = self.profile.confidence
        parts = [calibrations.get(kind, uncalibrated)(each) for kind, each in self.evidence(keys).items()]
        if not self.question.read:
            parts = [np.maximum(part, self._among(keys, "copy")) for part in parts]
        return (np.min([np.ones(len(keys)), *parts], axis=0) + self.question.feedback.signs(keys)).clip(0, 1)

    def evidence(self, keys: np.ndarray) -> dict[str, dict[str, np.ndarray]]:
        """(n,) arrays by kind of query, and then by system."""
        evidence: dict[str, dict[str, np.ndarray]] = {}
        neighbourhood = self.ranked.neighbourhoods().scores_of(keys)
        shared = {NEIGHBOURHOOD: neighbourhood, VERIFIED: self._among(keys, "promoted")}
        for name, ballot in self.ranked.ballots.items():
            if not ballot.plain:
                continue  # It joined through feedback, and never saw the query.
            kind = "text" if name.endswith(TEXT) else "box" if self.question.frame else "picture"
            evidence.setdefault(kind, dict(shared))[name.removesuffix(TEXT)] = ballot.plain.scores_of(keys)
        return evidence

    def _among(self, keys: np.ndarray, finding: Literal["promoted", "copy"]) -> np.ndarray:
        return np.isin(keys, [key for key, verdict in self.verdicts.items() if getattr(verdict, finding)])

    def standings(self) -> Mapping[int, Mapping[str, Standing]]:
        """By key, and then by system."""
        standings: dict[int, dict[str, Standing]] = defaultdict(dict)
        rankings = self.ranked.by_system
        parts = shares(list(rankings.values()), [ballot.weight for ballot in self.ranked.ballots.values()])
        for (system, ranking), part in zip(rankings.items(), parts, strict=True):
            entries = zip(ranking.keys.tolist(), ranking.scores.tolist(), part.tolist(), strict=True)
            for place, (key, score, share) in enumerate(entries, 1):
                standings[key][system] = Standing(score, place, share)
        return standings


def answer(
    snapshot: Snapshot, question: Question, strategy: Strategy, allowed: np.ndarray | None, load: Load
) -> Answer:
    return begin(snapshot, question, strategy, allowed, load)()


def begin(
    snapshot: Snapshot, question: Question, strategy: Strategy, allowed: np.ndarray | None, load: Load
) -> Callable[[], Answer]:
    """Settles what keypoints alone can, while the networks still run. Gives the rest, once they are done."""
    profile = snapshot.generation.profile
    strategy = strategy.checked(profile)
    poll = Poll(snapshot, question.asked, strategy, allowed, bool(question.frame), question.encoded)
    verifier = _verifier(profile, question, load)
    if verifier and (ballot := poll.ballot(verifier.settings.system)):
        verifier.follow(_kept(ballot.ranking, question.twins, invert=True))
    return partial(_finish, replace(question, asked=dict(question.asked)), poll, verifier)


def _verifier(profile: Profile, question: Question, load: Load) -> Verifier | None:
    settings = profile.verification
    if settings and (extractor := profile.systems[settings.system].extractor) in question.asked:
        judge = Judge(question.asked[extractor], settings.thresholds)
        return Verifier(judge, partial(load, extractor), settings, question.only_copies)
    if question.only_copies:
        raise Invalid("Telling copies takes a picture, and a profile whose keypoints are among the systems.")
    return None


def _finish(question: Question, poll: Poll, verifier: Verifier | None) -> Answer:
    profile, ranked = poll.snapshot.generation.profile, rank(poll, question.read, question.feedback)
    ranking = _kept(ranked.ranking, question.twins, invert=True)
    verified = verifier.verified(ranking) if verifier else Verified(ranking, {})
    # A text asks for something that the picture alone does not show, so likeness must not overrule it.
    ranking = verified.ranking if poll.strategy.rerank and not question.read else ranking
    if question.only_copies:
        ranking = _kept(ranking, [key for key, verdict in verified.verdicts.items() if verdict.copy])
    return Answer(profile, question, ranked, question.feedback.obeyed(ranking), verified.verdicts)


def _kept(ranking: Ranking, keys: Sequence[int], *, invert: bool = False) -> Ranking:
    rows = np.isin(ranking.keys, keys, invert=invert)
    return Ranking(ranking.keys[rows], ranking.scores[rows])
