"""A corpus, indexed as a collection would be, and scored on its queries."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from regionseek.profiles.profile import Profile
from regionseek.ranking.metrics import average_precision, overlap, precision_at, precision_recall
from regionseek.services.answering import Answer, Question, answer
from regionseek.services.evaluation.corpus import Corpus, Trial
from regionseek.services.generation import Generation
from regionseek.services.ranker import Strategy
from regionseek.services.snapshot import Snapshot
from regionseek.values import Regions, Signature

CUTOFFS = (1, 5, 10, 20)
LOCATED_HITS, LOCATED_OVERLAP = 10, 0.5

Choose = Callable[[Sequence[str]], Sequence[str]]
"""From all systems, best first, to some of them."""


@dataclass(frozen=True)
class Marks:
    """For one query."""

    average_precision: float
    precisions: tuple[float, ...]
    """At each of `CUTOFFS`."""
    curve: np.ndarray
    located: tuple[bool, ...] = ()


@dataclass(frozen=True)
class Bench:
    corpus: Corpus
    snapshot: Snapshot
    signatures: Mapping[int, Mapping[str, Signature]]
    questions: Sequence[Question]
    """For each trial."""

    @classmethod
    def of(cls, profile: Profile, corpus: Corpus) -> Self:
        keys, described = list(corpus.regions), list(corpus.regions.values())
        generation = Generation.fit(
            profile, lambda name: [each[name] for each in described[: profile.sample]]
        )
        signatures = dict(zip(keys, generation.encode(described), strict=True))
        snapshot = Snapshot.of(generation).extended(keys, list(signatures.values()))
        return cls(corpus, snapshot, signatures, ()).asking(corpus.trials)

    def asking(self, trials: Sequence[Trial]) -> Self:
        """The same index, with these queries. Each is encoded once, however many strategies ask it."""
        fresh = [trial.asked for trial in trials if trial.frame or not trial.own]
        encoded = iter(self.snapshot.generation.encode(fresh))
        questions = [
            Question(
                asked=trial.asked,
                frame=trial.frame,
                encoded=next(encoded) if trial.frame or not trial.own else self.signatures[trial.own],
                twins=[trial.own] if trial.own else [],
            )
            for trial in trials
        ]
        return replace(self, corpus=replace(self.corpus, trials=trials), questions=questions)

    def search(self) -> list[Marks]:
        """As `/search` answers by default."""
        marks = []
        for row, trial in enumerate(self.corpus.trials):
            found = self._answer(self.questions[row], Strategy())
            marks.append(replace(self._marks(trial, found.ranking.keys), located=_located(trial, found)))
        return marks

    def fused(self, strategy: Strategy, rows: Sequence[int] | None = None) -> list[Marks]:
        """With no re-ranking, for these queries or all."""
        return [
            self._marks(self.corpus.trials[row], self._plain(row, strategy).ranking.keys)
            for row in (range(len(self.questions)) if rows is None else rows)
        ]

    def singles(self) -> dict[str, list[Marks]]:
        """Each system alone."""
        marks, weights = defaultdict(list), dict.fromkeys(self.snapshot.indexes, 1.0)
        for row, trial in enumerate(self.corpus.trials):
            by_system = self._plain(row, Strategy(weights=weights)).ranked.by_system
            for name in weights:
                keys = by_system[name].keys if name in by_system else np.empty(0, np.int64)
                marks[name].append(self._marks(trial, keys))
        return marks

    def held_out(
        self, singles: Mapping[str, Sequence[Marks]], choose: Choose, fusion: str | None = None
    ) -> tuple[list[Marks], list[Sequence[str]]]:
        """Each half of the queries is asked with the systems that the other half chose. Also the choices."""
        trials, systems = self.corpus.trials, self.snapshot.generation.profile.systems
        by_label = sorted(range(len(trials)), key=lambda row: trials[row].label)
        marks, choices = dict[int, Marks](), []
        for scored, choosing in ((by_label[::2], by_label[1::2]), (by_label[1::2], by_label[::2])):
            totals = {name: sum(singles[name][row].average_precision for row in choosing) for name in singles}
            chosen = choose(sorted(totals, key=totals.__getitem__, reverse=True))
            strategy = Strategy(fusion, tuple(chosen), {name: systems[name].weight or 1 for name in chosen})
            marks.update(zip(scored, self.fused(strategy, scored), strict=True))
            choices.append(chosen)
        return [marks[row] for row in sorted(marks)], choices

    def _plain(self, row: int, strategy: Strategy) -> Answer:
        """Without its regions a question is not verified, which would only take time here."""
        return self._answer(replace(self.questions[row], asked={}), replace(strategy, rerank=False))

    def _answer(self, question: Question, strategy: Strategy) -> Answer:
        return answer(self.snapshot, question, strategy, None, self._load)

    def _load(self, extractor: str, keys: Sequence[int]) -> Mapping[int, Regions]:
        return {key: self.corpus.regions[key][extractor] for key in keys}

    def _marks(self, trial: Trial, keys: np.ndarray) -> Marks:
        """The images that no system scored follow the others, as in a search."""
        relevant, scored = np.zeros((2, len(self.signatures) + 1), bool)
        relevant[list(trial.relevant)] = scored[keys] = scored[0] = True
        order = np.append(keys, np.flatnonzero(~scored))
        hits, count = relevant[order[order != (trial.own or 0)]], len(trial.relevant)
        precisions = tuple(precision_at(hits, k) for k in CUTOFFS)
        return Marks(average_precision(hits, count), precisions, precision_recall(hits, count))


def _located(trial: Trial, found: Answer) -> tuple[bool, ...]:
    """For a box query's first relevant hits whose true boxes are known: does the hit's box match one?"""
    keys = [
        key for key in found.ranking.keys[:LOCATED_HITS].tolist() if trial.frame and trial.relevant.get(key)
    ]
    return tuple(
        any(overlap(frame, np.array(true)) >= LOCATED_OVERLAP for true in trial.relevant[key])
        for key, frame in zip(keys, found.frames(np.array(keys, np.int64)), strict=True)
    )
