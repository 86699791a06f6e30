"""The second part of a system: from regions to a signature."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from regionseek.index.base import Index
from regionseek.values import Arrays, Regions, Signature


@dataclass(frozen=True)
class Encoder(ABC):
    """An encoder is its settings, which a profile's TOML fills in. What it learns is plain arrays."""

    index: ClassVar[type[Index]]
    """The kind of index that understands its signatures."""

    descriptor: str
    """The trait of the regions that it encodes."""

    @property
    def basis(self) -> Self:
        """Encoders with equal bases are kin: they learn the same arrays, so only one of them is fitted."""
        return self

    @property
    def descriptors(self) -> tuple[str, ...]:
        """All that it reads."""
        return (self.descriptor,)

    @abstractmethod
    def fit(self, sample: Sequence[Regions]) -> Arrays:
        """Learns from some images' regions, however few. The same sample gives the same arrays."""

    @abstractmethod
    def encode(self, fitted: Arrays, bags: Sequence[Regions]) -> list[Signature]:
        """A signature for each bag, which does not depend on the other bags."""

    @classmethod
    def encode_for(
        cls, kin: Sequence[Self], fitted: Arrays, bags: Sequence[Regions]
    ) -> list[list[Signature]]:
        """What `encode` gives for each of these encoders."""
        return [encoder.encode(fitted, bags) for encoder in kin]
