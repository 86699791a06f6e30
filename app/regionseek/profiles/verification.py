"""A profile's `[verification]` table."""

from dataclasses import dataclass

from pydantic import NonNegativeInt, PositiveInt

from regionseek.vision.geometry.verdict import Thresholds


@dataclass(frozen=True)
class Verification:
    system: str = "keypoints"
    """The system whose ranking proposes candidates, and whose extractor's regions are compared."""
    patience: PositiveInt = 3
    """A ranking is given up after this many hits in a row have failed."""
    depth: NonNegativeInt = 12
    """It is also given up after this many hits that are no copies,"""
    copies: PositiveInt = 100
    """or after this many that are."""
    thresholds: Thresholds = Thresholds()  # noqa: RUF009
