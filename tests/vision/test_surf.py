import sys
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from regionseek.values import Picture
from regionseek.vision.describe.moments import PLACES, invariants
from regionseek.vision.extractor import Query
from regionseek.vision.surf import NoSurf, Surf
from tests.pictures import scene

PIXELS = np.asarray(scene(3, (200, 160)))


def extracted(pixels, **settings):
    return Surf(**settings).extract(Picture(pixels, *pixels.shape[1::-1], "image/png"), None)


def centres(regions):
    return regions.frames.astype(float).reshape(-1, 2, 2).mean(axis=1)


@pytest.fixture(scope="module")
def upright():
    return extracted(PIXELS)


def test_moments_ignore_each_bands_gain_and_offset():
    patches = np.random.default_rng(0).normal(100, 20, (5, PLACES.shape[1], 3))
    assert invariants(patches).shape == (5, 21)
    assert invariants(patches * [0.5, 2, 1.3] + [40, -9, 0]) == pytest.approx(invariants(patches), abs=1e-6)


def test_moments_say_how_the_bands_run_with_each_other_and_with_the_axes():
    along, across = 100 * PLACES
    (moments,) = invariants(np.stack([along, -along, across], axis=1)[None])
    assert moments == pytest.approx([-1, 0, 0, 1, -1, 0, 0, 0, 1, *[0] * 12], abs=1e-5)


@pytest.mark.parametrize("descriptor", Surf().descriptors)
def test_a_turned_picture_gives_alike_descriptors_in_the_turned_places(upright, descriptor):
    turned = extracted(np.rot90(PIXELS).copy())
    x, y = centres(turned).T
    gaps = np.linalg.norm(centres(upright)[:, None] - np.column_stack([1 - y, x]), axis=2)
    found = gaps.min(axis=1) < 0.01
    ours, theirs = upright.traits[descriptor][found], turned.traits[descriptor][gaps.argmin(axis=1)[found]]
    distances = np.linalg.norm(ours.astype(float)[:, None] - theirs, axis=2)
    assert found.mean() > 0.7
    assert np.median(distances.diagonal()) < np.median(distances) / 2


def test_keypoints_reach_the_border_and_the_budget_keeps_the_strongest(upright):
    assert centres(upright).min() < 0.1
    assert np.array_equal(extracted(PIXELS, budget=20).traits["surf"], upright.traits["surf"][:20])


def test_a_box_selects_the_keypoints_in_it(upright):
    inside = Surf().ask(Query((0.5, 0, 1, 1), lambda: upright, None), None)
    assert len(inside) == np.count_nonzero(centres(upright)[:, 0] >= 0.5) > 0


@pytest.mark.parametrize("shape", [(1, 1), (2, 640), (100, 100)])
def test_a_blank_picture_has_no_keypoints(shape):
    traits = extracted(np.zeros((*shape, 3), np.uint8)).traits
    assert {name: trait.shape for name, trait in traits.items()} == {"surf": (0, 64), "cmi": (0, 21)}


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "mahotas.features.surf", None)
    with pytest.raises(NoSurf, match="pip install mahotas"):
        extracted(PIXELS)


def test_an_opencv_without_surf_is_not_replaced_in_silence(monkeypatch):
    monkeypatch.delattr(cv2, "xfeatures2d")
    with pytest.raises(NoSurf, match="OpenCV has no SURF"):
        extracted(PIXELS, library="opencv")


def test_opencvs_keypoints_become_regions(monkeypatch):
    weak, strong = cv2.KeyPoint(20, 20, 9, 0, 1), cv2.KeyPoint(99.5, 39.5, 15, 90, 5)
    detector = SimpleNamespace(
        detect=lambda *_: [weak, strong], compute=lambda _, kept: (kept, np.eye(1, 64))
    )
    monkeypatch.setattr(cv2, "xfeatures2d", SimpleNamespace(SURF=SimpleNamespace(create=lambda: detector)))
    regions = extracted(PIXELS, library="opencv", budget=1)
    assert regions.frames[0] == pytest.approx([0.4, 0.125, 0.6, 0.375], abs=1e-3)
    assert regions.traits["surf"][0, :2].tolist() == [127, 0]
