"""The service's own engine, without its database or HTTP, on a labelled set."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.labelled import Describer, LabelledSet, Task
from regionseek.profiles.profile import Profile
from regionseek.ranking.metrics import average_precision
from regionseek.services.answering import Answer, Question, answer
from regionseek.services.generation import Generation
from regionseek.services.ranker import Strategy
from regionseek.services.snapshot import Snapshot
from regionseek.settings import Settings
from regionseek.values import Frame, Regions
from regionseek.vision.models.library import Models


@dataclass(frozen=True)
class Result:
    answer: Answer
    keys: np.ndarray
    """The ranking, without the query's own image."""
    truth: dict[int, list[Frame]]

    @property
    def relevant(self) -> np.ndarray:
        return np.isin(self.keys, list(self.truth))

    def average_precision(self) -> float:
        return average_precision(self.relevant, len(self.truth))

    def located(self) -> list[bool]:
        """For each relevant hit of the first ten that has true boxes: is its IoU with one 0.5 or more?"""
        keys = np.array([key for key in self.keys[:10].tolist() if self.truth.get(key)], np.int64)
        return [
            any(_overlap(frame, np.array(true)) >= 0.5 for true in self.truth[key])
            for key, frame in zip(keys, self.answer.frames(keys), strict=True)
        ]


def _overlap(ours: np.ndarray, theirs: np.ndarray) -> float:
    shared = (np.minimum(ours[2:], theirs[2:]) - np.maximum(ours[:2], theirs[:2])).clip(0).prod()
    return shared / ((ours[2:] - ours[:2]).prod() + (theirs[2:] - theirs[:2]).prod() - shared)


class Engine:
    def __init__(self, profile: Profile, labelled: LabelledSet, describer: Describer) -> None:
        self.labelled, self.describer = labelled, describer
        self.regions: Callable[[str, int], Regions] = cache(
            lambda name, key: describer.whole(profile.extractors[name], labelled.paths[key - 1])
        )
        keys = range(1, len(labelled.paths) + 1)
        sample = keys[: profile.sample]
        generation = Generation.fit(profile, lambda name: [self.regions(name, key) for key in sample])
        described = [{name: self.regions(name, key) for name in profile.extractors} for key in keys]
        self.snapshot = Snapshot.empty(generation).extended(keys, generation.encode(described))

    def result(self, task: Task, *, in_vain: bool = False) -> Result:
        """`in_vain` hides the relevant images, as in a search for something that is not there."""
        regions = {
            name: self.describer.asked(extractor, task)
            for name, extractor in self.snapshot.generation.profile.extractors.items()
            if task.path or extractor.reads
        }
        question = Question(regions, task.frame) if task.path else Question(read=regions)
        own, truth = self.labelled.keys.get(task.path), self.labelled.truth[task.label]
        allowed = ~np.isin(np.arange(len(self.labelled.paths) + 1), list(truth)) if in_vain else None
        found = answer(self.snapshot, question, Strategy(), allowed, self._load)
        keys = found.ranking.keys
        return Result(found, keys[keys != own], {key: truth[key] for key in truth if key != own})

    def _load(self, extractor: str, keys: Sequence[int]) -> dict[int, Regions]:
        return {key: self.regions(extractor, key) for key in keys}


def figures(results: list[Result]) -> str:
    """mAP, and in brackets the share of hits located, if the set has boxes."""
    mean = f"{fmean(result.average_precision() for result in results):.3f}".removeprefix("0")
    located = [hit for result in results for hit in result.located()]
    return f"{mean} ({f'{fmean(located):.2f}'.removeprefix('0')})" if located else mean


def command_line(description: str | None) -> tuple[argparse.Namespace, Describer]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("profile")
    parser.add_argument("sets", nargs="+", type=Path, help="folders that hold a truth.csv")
    parser.add_argument("--text", nargs="*", default=[], help="the sets whose labels also serve as text")
    parser.add_argument("--cache", type=Path, default=Path("build/regions"), help="keeps described pictures")
    arguments = parser.parse_args()
    return arguments, Describer(Models(Settings().models, threads=2), arguments.cache)
