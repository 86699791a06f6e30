"""A collection's indexes at one moment. A change gives a new snapshot, so searches need no lock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from regionseek.index.base import Block, Index
from regionseek.index.remote import index_over
from regionseek.index.roster import Roster
from regionseek.services.generation import Generation
from regionseek.values import Signature


@dataclass(frozen=True)
class Snapshot:
    generation: Generation
    indexes: Mapping[str, Index]
    """By system."""

    @classmethod
    def of(cls, generation: Generation, saved: Sequence[Mapping[str, Block | Roster]] = ()) -> Self:
        """Over these saved parts, in order of key."""
        kinds = {name: system.encoder.index for name, system in generation.profile.systems.items()}
        return cls(
            generation,
            {name: index_over(kind, [each[name] for each in saved]) for name, kind in kinds.items()},
        )

    def extended(self, keys: Sequence[int], signatures: Sequence[Mapping[str, Signature]]) -> Self:
        """`keys` rise, and are greater than every key before them."""
        indexes = {
            name: index.extended(keys, [by_system[name] for by_system in signatures])
            for name, index in self.indexes.items()
        }
        return replace(self, indexes=indexes)

    def without(self, keys: Sequence[int]) -> Self:
        return replace(self, indexes={name: index.without(keys) for name, index in self.indexes.items()})
