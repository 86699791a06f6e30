"""Examples once they are described: the images to index, and the queries to ask."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from regionseek.errors import BadBox, BadImage, Invalid
from regionseek.profiles.profile import Profile
from regionseek.services.evaluation.examples import Example
from regionseek.services.evaluation.reader import Reader
from regionseek.settings import cores
from regionseek.values import Frame, Regions

R = TypeVar("R")


@dataclass(frozen=True)
class Trial:
    """One query, and what it should find."""

    label: str
    asked: Mapping[str, Regions]
    frame: Frame | None
    own: int | None
    """The key of its own image, which never counts as a hit."""
    relevant: Mapping[int, Sequence[Frame]]
    """By key, with the frames where the thing lies if they are known."""


@dataclass(frozen=True)
class Corpus:
    regions: Mapping[int, Mapping[str, Regions]]
    """By key, which counts from 1, and then by extractor."""
    members: Mapping[str, Mapping[int, Sequence[Frame]]]
    """Each label's images."""
    trials: Sequence[Trial]
    skipped: Mapping[Path, str]
    """Files and boxes that could not be used, and why."""


@dataclass
class Gatherer:
    profile: Profile
    reader: Reader
    skipped: dict[Path, str] = field(default_factory=dict)

    def corpus(self, examples: Sequence[Example], queries: int = 0, boxes: bool = True) -> Corpus:
        """With `queries` of the queries at most, or all. Without `boxes` they ask with whole pictures."""
        self.reader.models.fetch({name for each in self.profile.extractors.values() for name in each.needs})
        frames = self._each(sorted(examples, key=_lot), self._frame)
        indexed = {each: frame for each, frame in frames.items() if each.role != "query"}
        pictures = dict.fromkeys(Example(each.path, "") for each in indexed)
        described = self._each(pictures, lambda each: self.reader.regions(self.profile, each.path))
        keys = {each.path: key for key, each in enumerate(described, 1)}
        regions, members = dict(enumerate(described.values(), 1)), _members(indexed, keys)

        def trial(each: Example) -> Trial:
            own, frame = keys.get(each.path), frames[each] if boxes else None
            asked = regions[own] if own and not frame else self.reader.regions(self.profile, each.path, frame)
            relevant = {key: found for key, found in members[each.label].items() if key != own}
            return Trial(each.label, asked, frame, own, relevant)

        def asks(each: Example) -> bool:
            return each.role != "index" and any(
                key != keys.get(each.path) for key in members.get(each.label, ())
            )

        if not (trials := self._each(list(filter(asks, frames))[: queries or None], trial)):
            faults = "".join(f" {path}: {fault}" for path, fault in list(self.skipped.items())[:1])
            raise Invalid(f"No query has anything to find. A label needs two readable pictures.{faults}")
        return Corpus(regions, members, list(trials.values()), self.skipped)

    def _frame(self, example: Example) -> Frame | None:
        return self.reader.frame(example.path, example.box) if example.box else None

    def _each(self, examples: Iterable[Example], work: Callable[[Example], R]) -> dict[Example, R]:
        """On every core, and without those that fail."""
        pool, results = ThreadPoolExecutor(cores()), {}
        try:
            for example, future in [(each, pool.submit(work, each)) for each in examples]:
                try:
                    results[example] = future.result()
                except (BadImage, BadBox) as fault:
                    self.skipped[example.path] = str(fault)
        finally:
            pool.shutdown(cancel_futures=True)
        return results


def _members(
    indexed: Mapping[Example, Frame | None], keys: Mapping[Path, int]
) -> dict[str, dict[int, list[Frame]]]:
    members: dict[str, dict[int, list[Frame]]] = defaultdict(dict)
    for example, frame in indexed.items():
        if example.label and example.path in keys:
            members[example.label].setdefault(keys[example.path], []).extend([frame] if frame else [])
    return members


def _lot(example: Example) -> tuple[bytes, str]:
    """An order that tells nothing of labels, since ties break by it, and that no order of rows can change."""
    return hashlib.sha256(repr((example.path.parts[-2:], example.box)).encode()).digest(), repr(example)
