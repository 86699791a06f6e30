"""A collection's indexes at one moment. A change gives a new snapshot, so searches need no lock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from regionseek.index.base import Index
from regionseek.services.generation import Generation
from regionseek.values import Arrays, Signature


@dataclass(frozen=True)
class Snapshot:
    generation: Generation
    indexes: Mapping[str, Index]
    """By system."""

    @classmethod
    def empty(cls, generation: Generation) -> Self:
        systems = generation.profile.systems
        return cls(generation, {name: system.encoder.index() for name, system in systems.items()})

    @classmethod
    def restored(cls, generation: Generation, arrays: Mapping[str, Arrays]) -> Self:
        systems = generation.profile.systems
        return cls(generation, {name: systems[name].encoder.index.restored(arrays[name]) for name in systems})

    def extended(self, keys: Sequence[int], signatures: Sequence[Mapping[str, Signature]]) -> Self:
        """`keys` rise, and are greater than every key before them."""
        indexes = {
            name: index.extended(keys, [by_system[name] for by_system in signatures])
            for name, index in self.indexes.items()
        }
        return replace(self, indexes=indexes)

    def without(self, keys: Sequence[int]) -> Self:
        return replace(self, indexes={name: index.without(keys) for name, index in self.indexes.items()})

    def arrays(self) -> Mapping[str, Arrays]:
        return {name: index.arrays() for name, index in self.indexes.items()}
