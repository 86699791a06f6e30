"""SURF keypoints (Bay and others, 2008) as regions, for the two papers' set-ups."""

from dataclasses import dataclass
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from regionseek.errors import Invalid
from regionseek.values import Picture, Regions
from regionseek.vision.describe.moments import invariants, patches
from regionseek.vision.extractor import Extractor, Query
from regionseek.vision.geometry.miniature import resized
from regionseek.vision.models.library import Models

WINDOW = 20
"""The side of the square that SURF describes, as a multiple of the keypoint's scale."""
MARGIN = 40
"""mahotas drops a keypoint whose window may cross the border, so the picture gets a mirrored rim."""
SURF_STEPS, CMI_STEPS = 127, 63


class NoSurf(Invalid):
    code = "surf_not_installed"


@dataclass(frozen=True)
class Surf(Extractor):
    """A region is the square that SURF describes. Its traits are int8: `surf`, (64,), and `cmi`, (21,)."""

    library: Literal["mahotas", "opencv"] = "mahotas"
    """Their descriptors differ, so one never stands in for the other."""
    budget: Annotated[int, Field(ge=1, le=10_000)] = 1000
    """The most keypoints that a picture keeps: the strongest."""
    pixels: Annotated[int, Field(ge=1000, le=400_000)] = 200_000
    """A picture with more is reduced to this many."""

    @property
    def descriptors(self) -> tuple[str, ...]:
        return ("surf", "cmi")

    def extract(self, picture: Picture, models: Models) -> Regions:
        pixels = resized(picture.pixels, self.pixels)
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
        points, surf = (_by_mahotas if self.library == "mahotas" else _by_opencv)(grey, self.budget)
        centres, sides, angles = points[:, :2], points[:, 2:3] * WINDOW, points[:, 3]
        cmi = invariants(patches(pixels, centres, sides[:, 0], angles))
        frames = (np.hstack([centres - sides / 2, centres + sides / 2]) + 0.5) / np.tile(grey.shape[::-1], 2)
        traits = {"surf": np.rint(surf * SURF_STEPS), "cmi": np.rint(cmi * CMI_STEPS)}
        return Regions(
            frames.clip(0, 1).astype(np.float16),
            (sides[:, 0] ** 2 / grey.size).astype(np.float16),
            {name: trait.astype(np.int8) for name, trait in traits.items()},
        )

    def ask(self, query: Query, models: Models) -> Regions:
        """A box selects the keypoints that lie in it."""
        regions = query.whole()
        if query.frame is None:
            return regions
        centres = regions.frames.astype(np.float32).reshape(-1, 2, 2).mean(axis=1)
        return regions[((centres >= query.frame[:2]) & (centres <= query.frame[2:])).all(axis=1)]


def _by_mahotas(grey: np.ndarray, budget: int) -> tuple[np.ndarray, np.ndarray]:
    """(n, 4) x, y, scale and clockwise radians; and (n, 64) descriptors of unit length."""
    try:
        from mahotas.features.surf import surf
    except ImportError:
        raise NoSurf("This profile needs SURF. Install it with: pip install mahotas") from None
    found = surf(np.pad(grey, MARGIN, "symmetric"), max_points=4 * budget)
    found[:, :2] -= MARGIN
    found = found[((found[:, :2] >= 0) & (found[:, :2] <= np.array(grey.shape) - 1)).all(axis=1)][:budget]
    return found[:, [1, 0, 2, 5]] * [1, 1, 1, -1], np.nan_to_num(found[:, 6:])


def _by_opencv(grey: np.ndarray, budget: int) -> tuple[np.ndarray, np.ndarray]:
    try:
        detector = cv2.xfeatures2d.SURF.create()
    except (AttributeError, cv2.error):
        raise NoSurf('This build of OpenCV has no SURF. Set library = "mahotas" in the profile.') from None
    strongest = sorted(detector.detect(grey, None), key=lambda each: -each.response)[:budget]
    found, surf = detector.compute(grey, strongest)
    # OpenCV's size is the filter's side, which is 9 at scale 1.2.
    points = [(*each.pt, each.size * 1.2 / 9, np.radians(each.angle)) for each in found]
    return np.reshape(points, (-1, 4)), surf if found else np.empty((0, 64))
