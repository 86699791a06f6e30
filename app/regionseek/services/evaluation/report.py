"""All that `regionseek evaluate` says about one profile."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from statistics import fmean
from typing import Self

import numpy as np

from regionseek.ranking.classifiers import CLASSIFIERS, accuracy, folds_of
from regionseek.ranking.fusion import FUSIONS
from regionseek.ranking.metrics import RECALLS
from regionseek.services.evaluation.bench import CUTOFFS, Bench, Marks
from regionseek.services.features import feature_rows
from regionseek.services.ranker import Strategy

FEW = (1, 2, 3, 5)


@dataclass(frozen=True)
class Figures:
    """Means over queries."""

    map: float
    precision_at: Mapping[int, float]
    curve: Sequence[float]
    """Precision at each of the report's `recalls`."""

    @classmethod
    def of(cls, marks: Sequence[Marks]) -> Self:
        precisions = np.mean([each.precisions for each in marks], axis=0).tolist()
        curve = np.mean([each.curve for each in marks], axis=0).tolist()
        return cls(mean_precision(marks), dict(zip(CUTOFFS, precisions, strict=True)), curve)


@dataclass(frozen=True)
class Selection:
    figures: Figures
    choices: Sequence[Sequence[str]]
    """The systems that each half of the queries chose for the other."""


@dataclass(frozen=True)
class Classification:
    images: int
    folds: int
    accuracy: Mapping[str, float]


@dataclass(frozen=True)
class Report:
    profile: str
    images: int
    queries: int
    skipped: Mapping[str, str]
    search: Figures
    located: float | None
    categories: Mapping[str, float]
    systems: Mapping[str, Figures]
    fusions: Mapping[str, Figures]
    best: Mapping[int, Selection]
    """By the number of systems."""
    classification: Classification | None
    recalls: Sequence[float] = tuple(RECALLS.tolist())

    def leaders(self, count: int) -> list[tuple[str, Figures]]:
        return sorted(self.systems.items(), key=lambda system: -system[1].map)[:count]


def report_on(bench: Bench) -> Report:
    corpus, searched, singles = bench.corpus, bench.search(), bench.singles()
    located = [hit for marks in searched for hit in marks.located]
    counts = [count for count in FEW if count < len(singles) and len(searched) > 1]
    selections = {count: bench.held_out(singles, itemgetter(slice(count))) for count in counts}
    return Report(
        profile=bench.snapshot.generation.profile.name,
        images=len(corpus.regions),
        queries=len(searched),
        skipped={str(path): fault for path, fault in sorted(corpus.skipped.items())},
        search=Figures.of(searched),
        located=fmean(located) if located else None,
        categories=by_category(bench, searched),
        systems={name: Figures.of(marks) for name, marks in singles.items()},
        fusions={rule: Figures.of(bench.fused(Strategy(rule))) for rule in FUSIONS},
        best={count: Selection(Figures.of(marks), choices) for count, (marks, choices) in selections.items()},
        classification=classification(bench),
    )


def mean_precision(marks: Sequence[Marks]) -> float:
    return fmean(each.average_precision for each in marks)


def by_category(bench: Bench, marks: Sequence[Marks]) -> dict[str, float]:
    groups: dict[str, list[Marks]] = {}
    for trial, each in zip(bench.corpus.trials, marks, strict=True):
        groups.setdefault(trial.label, []).append(each)
    return {label: mean_precision(groups[label]) for label in sorted(groups)}


def classification(bench: Bench, weights: Mapping[str, float] | None = None) -> Classification | None:
    """Of the whole images that have one label, which they share with another. None if under two labels."""
    pairs = sorted((key, label) for label, keys in bench.corpus.members.items() for key in keys)
    labels_of = Counter(key for key, _ in pairs)
    sizes = Counter(label for key, label in pairs if labels_of[key] == 1)
    known = {key: label for key, label in pairs if labels_of[key] == 1 and sizes[label] > 1}
    if len(set(known.values())) < 2:
        return None
    rows = feature_rows(bench.snapshot.generation.profile, [bench.signatures[key] for key in known], weights)
    labels = np.array(list(known.values()))
    accuracies = {name: accuracy(classifier, rows, labels) for name, classifier in CLASSIFIERS.items()}
    return Classification(len(labels), int(folds_of(labels).max()) + 1, accuracies)
