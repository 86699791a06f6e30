"""Describing many pictures at once, where each may fail alone."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

from regionseek.errors import BadImage, Problem, Unavailable
from regionseek.profiles.profile import Profile
from regionseek.services import describing
from regionseek.services.originals import original
from regionseek.services.service import Service
from regionseek.storage.pictures import Content, Description

log = logging.getLogger(__name__)


class Undescribable(BadImage):
    code = "undescribable"


@dataclass(frozen=True)
class Crew:
    """Who describes, and a `map` that keeps them all busy."""

    describe: describing.Describe
    map: Callable[[Callable[[Content], None], Iterable[Content]], Iterable[None]]


@dataclass
class Batch:
    service: Service
    crew: Crew
    contents: Mapping[Content, str | None]
    """With the location of those that are indexed in place."""
    described: dict[Content, Description] = field(default_factory=dict)
    failed: dict[Content, Problem] = field(default_factory=dict)
    fresh: set[Content] = field(default_factory=set)
    """Those with regions that are not stored yet."""

    def describe(self, profile: Profile) -> Mapping[Content, Description]:
        """Those that can be described. Calling it again does only what another profile adds."""
        self.described = describing.stored(self.service, profile, self.contents) | self.described
        lacking = [
            content
            for content in self.contents
            if content not in self.failed and describing.lacking(profile, self.described.get(content))
        ]
        list(self.crew.map(lambda content: self._complete(profile, content), lacking))
        return {content: found for content, found in self.described.items() if content not in self.failed}

    def _complete(self, profile: Profile, content: Content) -> None:
        known = self.described.get(content)
        read = partial(original, self.service, content.sha256, self.contents[content])
        try:
            self.described[content] = describing.completed(
                self.service, self.crew.describe, profile, content, known, read
            )
            self.fresh.add(content)
        except Unavailable:
            raise
        except Problem as problem:
            self.failed[content] = problem
        except Exception as error:
            # Trying again would fail again, and one file must never jam the queue.
            log.exception("Could not describe %s.", content.sha256)
            self.failed[content] = Undescribable(f"Describing this picture failed: {type(error).__name__}.")
