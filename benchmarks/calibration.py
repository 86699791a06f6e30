"""Fits a profile's `[confidence]` tables, and measures their error on sets that they were not fitted on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.offline import Run, by_text
from regionseek.ranking.confidence import Calibration, calibration_error
from regionseek.services.answering import answer
from regionseek.services.evaluation.bench import Bench
from regionseek.services.ranker import Strategy
from regionseek.values import Regions

FITTED_HITS, PAGE = 50, 20
IN_VAIN = 4
"""One query in this many is asked with its relevant images hidden."""


@dataclass(frozen=True)
class Hits:
    evidence: dict[str, np.ndarray]
    relevant: np.ndarray
    copy: np.ndarray

    def column(self, name: str) -> np.ndarray:
        return self.evidence.get(name, np.zeros(len(self.relevant)))


def gathered(bench: Bench) -> dict[str, list[Hits]]:
    """Each query's first hits, by kind of query."""

    def load(extractor: str, keys: Sequence[int]) -> dict[int, Regions]:
        return {key: bench.corpus.regions[key][extractor] for key in keys}

    hits, every_key = defaultdict(list), np.arange(len(bench.signatures) + 1)
    for number, (trial, question) in enumerate(zip(bench.corpus.trials, bench.questions, strict=True)):
        allowed = None if number % IN_VAIN else ~np.isin(every_key, [*trial.relevant, *question.twins])
        found = answer(bench.snapshot, question, Strategy(), allowed, load)
        keys, copies = (
            found.ranking.keys[:FITTED_HITS],
            [key for key, each in found.verdicts.items() if each.copy],
        )
        for kind, evidence in found.evidence(keys).items():
            hits[kind].append(Hits(evidence, np.isin(keys, list(trial.relevant)), np.isin(keys, copies)))
    return hits


def fitted(sets: list[list[Hits]]) -> Calibration:
    """Each set weighs the same. Evidence that would count against a hit is left out."""
    queries = [hits for each in sets for hits in each]
    weights = np.concatenate([np.full(len(hits.relevant), 100 / len(each)) for each in sets for hits in each])
    relevant = np.concatenate([hits.relevant for hits in queries])
    names = list(dict.fromkeys(name for hits in queries for name in hits.evidence))
    while True:
        columns = np.column_stack([np.concatenate([hits.column(name) for hits in queries]) for name in names])
        model = LogisticRegression(C=10, max_iter=1000).fit(columns, relevant, weights)
        if (slopes := model.coef_[0].astype(float).round(1)).min() > 0:
            return Calibration(
                round(model.intercept_.item(), 1), dict(zip(names, slopes.tolist(), strict=True))
            )
        del names[slopes.argmin()]


def first_pages(calibration: Calibration, queries: list[Hits]) -> np.ndarray:
    """(2, hits): the confidences, and which hits are relevant."""
    return np.hstack(
        [[np.maximum(calibration(hits.evidence), hits.copy)[:PAGE], hits.relevant[:PAGE]] for hits in queries]
    )


def report(kind: str, sets: dict[str, list[Hits]]) -> None:
    calibration = fitted(list(sets.values()))
    slopes = ", ".join(f"{name} = {slope}" for name, slope in calibration.slopes.items())
    print(f"\n[confidence.{kind}]\nbias = {calibration.bias}\nslopes = {{ {slopes} }}")
    if len(sets) > 1:
        pages = {
            name: first_pages(fitted([sets[other] for other in sets if other != name]), sets[name])
            for name in sets
        }
        pages["together"] = np.hstack(list(pages.values()))
        errors = ", ".join(f"{name} {calibration_error(*page):.3f}" for name, page in pages.items())
        print(f"# Error on each set, when fitted on the others: {errors}")


def main() -> None:
    run = Run.from_command_line(__doc__)
    kinds: dict[str, dict[str, list[Hits]]] = defaultdict(dict)
    for name, corpus, texts in run.corpora():
        bench = Bench.of(run.profile, corpus)
        for kind, hits in (gathered(bench) | gathered(by_text(bench, texts))).items():
            kinds[kind][name] = hits
    for kind, sets in kinds.items():
        report(kind, sets)


if __name__ == "__main__":
    main()
