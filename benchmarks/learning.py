"""What labels and judgements bring: Markdown tables for feedback, tuning and classification."""

from collections.abc import Iterator
from dataclasses import replace
from time import process_time

import numpy as np

from benchmarks.offline import Run, by_text
from regionseek.ranking.classifiers import CLASSIFIERS, accuracy
from regionseek.ranking.feedback import Feedback
from regionseek.ranking.metrics import average_precision
from regionseek.services.answering import Question, answer
from regionseek.services.crossvalidation import CrossValidation, Probe
from regionseek.services.evaluation.bench import Bench
from regionseek.services.features import feature_rows
from regionseek.services.ranker import Strategy

JUDGED = 10
HEADINGS = {
    "feedback": ["Queries", "mAP before", "mAP after", "Error removed", "ms before", "ms after"],
    "tuning": ["mAP, the profile's weights", "mAP, learned weights", "Seconds"],
    "classification": list(CLASSIFIERS),
}


def ranked(bench: Bench, question: Question) -> tuple[np.ndarray, float]:
    """The keys, without the query's own image, and the processor's milliseconds."""
    regions, started = bench.corpus.regions, process_time()
    found = answer(
        bench.snapshot, question, Strategy(), None, lambda name, keys: {k: regions[k][name] for k in keys}
    )
    return found.ranking.keys, 1000 * (process_time() - started)


def rounds(bench: Bench) -> Iterator[tuple[float, ...]]:
    """For each query with something left to find: its average precisions, and then its times."""
    for trial, question in zip(bench.corpus.trials, bench.questions, strict=True):
        first, first_ms = ranked(bench, question)
        judged = set(first[:JUDGED].tolist())
        if left := list(trial.relevant.keys() - judged):
            feedback = Feedback.of(judged & trial.relevant.keys(), judged - trial.relevant.keys())
            second, second_ms = ranked(bench, replace(question, feedback=feedback))
            hits = (np.isin(keys[feedback.signs(keys) == 0], left) for keys in (first, second))
            yield *(average_precision(each, len(left)) for each in hits), first_ms, second_ms


def feedback(bench: Bench) -> list[str]:
    marks = list(rounds(bench))
    before, after, *times = np.mean(marks, axis=0)
    removed = f"{(after - before) / (1 - before):.0%}" if before < 1 else ""
    return [str(len(marks)), f"{before:.3f}", f"{after:.3f}", removed, *(f"{each:.0f}" for each in times)]


def tuning(bench: Bench) -> list[str]:
    probes = [
        Probe(trial.label, bench.signatures[trial.own], [trial.own], np.array(list(trial.relevant)))
        for trial in bench.corpus.trials
        if trial.own
    ]
    started = process_time()
    found = CrossValidation(bench.snapshot, probes, np.ones(len(bench.signatures) + 1, bool)).tuning({})
    return [f"{found.current_map:.3f}", f"{found.tuned_map:.3f}", f"{process_time() - started:.0f}"]


def classification(bench: Bench) -> list[str]:
    labels = {key: label for label, keys in bench.corpus.members.items() for key in keys}
    rows = feature_rows(bench.snapshot.generation.profile, [bench.signatures[key] for key in labels])
    return [f"{accuracy(each, rows, np.array(list(labels.values()))):.3f}" for each in CLASSIFIERS.values()]


def main() -> None:
    run, tables = Run.from_command_line(__doc__), {name: list[list[str]]() for name in HEADINGS}
    for name, corpus, texts in run.corpora():
        bench = Bench.of(run.profile, corpus)
        tables["feedback"].append([name, *feedback(bench)])
        if texts:
            tables["feedback"].append([f"{name}, text", *feedback(by_text(bench, texts))])
        if all(trial.own and not trial.frame for trial in corpus.trials):
            tables["tuning"].append([name, *tuning(bench)])
            tables["classification"].append([name, *classification(bench)])
    for name, rows in tables.items():
        heading = [name.capitalize(), *HEADINGS[name]]
        print(
            *(f"| {' | '.join(cells)} |" for cells in (heading, ["---"] * len(heading), *rows)), "", sep="\n"
        )


if __name__ == "__main__":
    main()
