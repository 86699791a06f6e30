"""All that a collection's encoders have learned, which is replaced as a whole."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from regionseek.profiles.profile import Profile
from regionseek.values import Arrays, Regions, Signature


@dataclass(frozen=True)
class Generation:
    profile: Profile
    fitted: Mapping[str, Arrays]
    """By system."""

    @classmethod
    def fit(cls, profile: Profile, sample: Callable[[str], Sequence[Regions]]) -> Self:
        """`sample` gives an extractor's regions of some images. Only one such sample is held at a time."""
        fitted = {}
        for extractor in profile.extractors:
            bags = sample(extractor)
            for name, system in profile.systems.items():
                if system.extractor == extractor:
                    fitted[name] = system.encoder.fit(bags)
            del bags
        return cls(profile, fitted)

    def encode(self, described: Sequence[Mapping[str, Regions]]) -> list[dict[str, Signature]]:
        """From each image's regions by extractor to its signatures by system."""
        columns = [
            self.signatures(name, [regions[system.extractor] for regions in described])
            for name, system in self.profile.systems.items()
        ]
        return [dict(zip(self.profile.systems, row, strict=True)) for row in zip(*columns, strict=True)]

    def signatures(self, system: str, bags: Sequence[Regions]) -> list[Signature]:
        return self.profile.systems[system].encoder.encode(self.fitted[system], bags)
