"""What the ablation and the calibration share: labelled sets, described once and asked by picture or text."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from regionseek.profiles.profile import Profile, load_profile
from regionseek.services.answering import Question
from regionseek.services.evaluation.bench import Bench
from regionseek.services.evaluation.corpus import Corpus, Gatherer, Trial
from regionseek.services.evaluation.examples import read_examples
from regionseek.services.evaluation.reader import Reader
from regionseek.settings import Settings, cores
from regionseek.vision.models.library import Models


@dataclass(frozen=True)
class Run:
    profile: Profile
    reader: Reader
    arguments: argparse.Namespace

    @classmethod
    def from_command_line(cls, description: str | None) -> Self:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("profile")
        parser.add_argument(
            "sets", nargs="+", type=Path, help="labelled sets, as `regionseek evaluate` takes"
        )
        parser.add_argument("--text", nargs="*", default=[], help="the sets whose labels also serve as text")
        parser.add_argument("--queries", type=int, default=200, help="the most to ask of a set")
        parser.add_argument("--cache", type=Path, default=Path("build/regions"), help="keeps the regions")
        arguments, settings = parser.parse_args(), Settings()
        reader = Reader(settings, Models(settings.models, cores()), arguments.cache)
        return cls(load_profile(arguments.profile, settings.profiles), reader, arguments)

    def corpora(self) -> Iterator[tuple[str, Corpus, dict[str, Question]]]:
        """Each set's name, its pictures, and its text queries by label."""
        for folder in self.arguments.sets:
            corpus = Gatherer(self.profile, self.reader).corpus(read_examples(folder), self.arguments.queries)
            labels = sorted(corpus.members) if folder.name in self.arguments.text else []
            yield folder.name, corpus, {label: self._read(label.replace("_", " ")) for label in labels}

    def _read(self, text: str) -> Question:
        read = {name: each.read(text, self.reader.models) for name, each in self.profile.extractors.items()}
        return Question(read={name: regions for name, regions in read.items() if regions})


def by_text(bench: Bench, texts: dict[str, Question]) -> Bench:
    trials = [Trial(label, {}, None, None, bench.corpus.members[label]) for label in texts]
    return replace(bench, corpus=replace(bench.corpus, trials=trials), questions=list(texts.values()))
