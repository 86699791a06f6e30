"""The second part of a system: from regions to a signature."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from regionseek.index.base import Index
from regionseek.values import Arrays, Regions, Signature


@dataclass(frozen=True)
class Encoder(ABC):
    """An encoder is its settings, which a profile's TOML fills in. What it learns is plain arrays."""

    index: ClassVar[type[Index]]
    """The kind of index that understands its signatures."""

    descriptor: str
    """The trait of the regions that it encodes."""

    @abstractmethod
    def fit(self, sample: Sequence[Regions]) -> Arrays:
        """Learns from some images' regions, however few. The same sample gives the same arrays."""

    @abstractmethod
    def encode(self, fitted: Arrays, bags: Sequence[Regions]) -> list[Signature]:
        """A signature for each bag, which does not depend on the other bags."""
