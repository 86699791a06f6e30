"""All that a collection's encoders have learned, which is replaced as a whole."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from regionseek.profiles.profile import Profile
from regionseek.values import Arrays, Regions, Signature


@dataclass(frozen=True)
class Generation:
    profile: Profile
    fitted: Mapping[str, Arrays]
    """By system. Of systems that learn the same arrays, only the first is here."""

    @classmethod
    def fit(cls, profile: Profile, sample: Callable[[str], Sequence[Regions]]) -> Self:
        """`sample` gives an extractor's regions of some images. Only one such sample is held at a time."""
        fitted, firsts = {}, {kin[0]: profile.systems[kin[0]] for kin in _families(profile)}
        for extractor in profile.extractors:
            bags = sample(extractor)
            for name, system in firsts.items():
                if system.extractor == extractor:
                    fitted[name] = system.encoder.fit(bags)
            del bags
        return cls(profile, fitted)

    def encode(self, described: Sequence[Mapping[str, Regions]]) -> list[dict[str, Signature]]:
        """From each image's regions by extractor to its signatures by system."""
        systems, columns = self.profile.systems, dict[str, list[Signature]]()
        for kin in _families(self.profile):
            encoders = [systems[name].encoder for name in kin]
            bags = [regions[systems[kin[0]].extractor] for regions in described]
            columns.update(zip(kin, encoders[0].encode_for(encoders, self.fitted[kin[0]], bags), strict=True))
        return [{name: columns[name][row] for name in systems} for row in range(len(described))]

    def signatures(self, system: str, bags: Sequence[Regions]) -> list[Signature]:
        return self.profile.systems[system].encoder.encode(self.fitted[self._firsts[system]], bags)

    @cached_property
    def _firsts(self) -> Mapping[str, str]:
        return {name: kin[0] for kin in _families(self.profile) for name in kin}


def _families(profile: Profile) -> list[list[str]]:
    """The systems' names, grouped by what they learn."""
    families = defaultdict(list)
    for name, system in profile.systems.items():
        families[system.extractor, system.encoder.basis].append(name)
    return list(families.values())
