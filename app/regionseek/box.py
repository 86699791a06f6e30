"""A box in pixels: the one place where callers' coordinates and the service's frames meet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from regionseek.errors import BadBox

NUMBER = r"\s*(-?\d{1,9}(?:\.\d{1,20})?|-?\d(?:\.\d{1,20})?[eE](?:-\d{1,3}|\+?0?[0-8]))\s*"
"""Under a thousand million. Programs write 380 as 3.8e+02, and nearly nothing as 3e-05."""


@dataclass(frozen=True)
class Box:
    """Pixels of the upright image at its original size, from its top left corner."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads `x,y,width,height`. Fractions of a pixel, which detectors give, are rounded."""
        found = re.fullmatch(",".join([NUMBER] * 4), text, re.ASCII)
        if not found:
            raise BadBox(f"A box is x,y,width,height in pixels, such as 10,20,200,150, not {text[:80]!r}.")
        return cls(*(round(float(number)) for number in found.groups()))

    @classmethod
    def of(cls, frame: Sequence[float], width: int, height: int) -> Self:
        """A frame's box in an image of this size: inside it, and a pixel large at least."""
        x = min(max(round(frame[0] * width), 0), width - 1)
        y = min(max(round(frame[1] * height), 0), height - 1)
        right = min(max(round(frame[2] * width), x + 1), width)
        bottom = min(max(round(frame[3] * height), y + 1), height)
        return cls(x, y, right - x, bottom - y)

    def frame(self, width: int, height: int) -> tuple[float, float, float, float]:
        """The part of this box that lies inside an image of this size."""
        left, top = max(self.x, 0), max(self.y, 0)
        right, bottom = min(self.x + self.width, width), min(self.y + self.height, height)
        if right <= left or bottom <= top:
            raise BadBox(f"The box {self} has no area inside the image, which is {width} x {height} pixels.")
        return left / width, top / height, right / width, bottom / height

    def __str__(self) -> str:
        return f"{self.x},{self.y},{self.width},{self.height}"
