"""The first part of a system: from pixels to regions."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from regionseek.values import Frame, Picture, Regions
from regionseek.vision.models.library import Models

WORKING_SIDE = 640


@dataclass(frozen=True)
class Query:
    """What an extractor is asked. The picture's parts are lazy, so that it pays only for those it uses."""

    frame: Frame | None
    """The box, or None for the whole picture."""
    whole: Callable[[], Regions]
    """This extractor's regions of the whole picture: the stored ones if it is indexed."""
    crop: Callable[[Frame], Picture]
    """A part of the original pixels, such as the box, reduced to this extractor's `side`."""


@dataclass(frozen=True)
class Extractor(ABC):
    """An extractor is its settings: the fields of a frozen dataclass, which a profile's TOML fills in.

    Its regions depend on those settings and the picture alone, never on a collection or a batch.
    """

    version: ClassVar[int] = 1
    """Raise it when the same settings come to give other regions, so that stored ones are not reused."""

    @property
    def side(self) -> int:
        """Pictures arrive with their longer side reduced to this many pixels at most."""
        return WORKING_SIDE

    @property
    def needs(self) -> tuple[str, ...]:
        """The names of the models that must be fetched before `extract` or `ask` runs."""
        return ()

    @property
    def reads(self) -> bool:
        """Whether `read` gives regions."""
        return False

    @property
    @abstractmethod
    def descriptors(self) -> tuple[str, ...]:
        """The traits of its regions that a system may encode."""

    @property
    def overviews(self) -> tuple[str, ...]:
        """The arrays of its context that describe the whole picture, each as one row of a vector."""
        return ()

    @abstractmethod
    def extract(self, picture: Picture, models: Models) -> Regions:
        """Safe to call from several threads at once."""

    @abstractmethod
    def ask(self, query: Query, models: Models) -> Regions:
        """The regions that stand for a query. With no frame, they equal `query.whole()`."""

    def read(self, text: str, models: Models) -> Regions | None:
        """The regions that stand for a text, or None if this extractor knows no language."""
        return None
