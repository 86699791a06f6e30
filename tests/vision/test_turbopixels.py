import numpy as np
import pytest
from scipy import ndimage
from scipy.integrate import solve_ivp

from regionseek.vision.segment.turbopixels import (
    BETA,
    SEED_RADIUS,
    STEPS,
    STIFFNESS,
    TIME_STEP,
    _step,
    grown,
    turbopixels,
)
from tests.pictures import scene


def test_on_flat_ground_a_seed_grows_as_the_equation_of_a_circle_says():
    seeds = np.zeros((81, 81), bool)
    seeds[40, 40] = True
    claimed = grown(seeds, np.full(seeds.shape, 0.8, np.float32), rounds=6)
    circle = solve_ivp(
        lambda _, radius: 0.8 * (1 - STIFFNESS / radius), (0, 6 * STEPS * TIME_STEP), [SEED_RADIUS]
    )
    assert np.sqrt(claimed.sum() / np.pi) == pytest.approx(
        circle.y[0, -1], rel=0.1
    )  # A first-order scheme lags.
    assert claimed[40].sum() == pytest.approx(claimed.diagonal().sum() * 2**0.5, rel=0.08)


@pytest.mark.parametrize(("slope", "doublet"), [(0.1, 0.1), (-0.1, 0)])
def test_a_front_is_slowed_by_its_curvature_and_held_back_once_past_an_edge(slope, doublet):
    levels = (np.hypot(*(np.indices((23, 23)) - 11)) - 5).astype(np.float32)
    forces = np.float32([0.8, slope, 0])[:, None, None] * np.ones((21, 21), np.float32)
    speed = -_step(levels, forces, np.ones((21, 21), np.float32))[10, 15]
    assert speed == pytest.approx(0.8 * (1 - STIFFNESS / 5) - BETA * doublet, abs=2e-3)


def test_fronts_meet_and_never_touch():
    seeds = np.zeros((30, 60), bool)
    seeds[[5, 20, 22], [10, 13, 50]] = True
    claimed = grown(seeds, np.ones(seeds.shape, np.float32), rounds=50)
    assert ndimage.label(claimed, np.ones((3, 3)))[1] == 3
    assert claimed.mean() > 0.85


def test_a_flat_picture_is_cut_into_a_grid():
    (labels,) = turbopixels(np.zeros((60, 80, 3), np.uint8), [12], smallest=1)
    assert np.bincount(labels.ravel()) == pytest.approx([400] * 12, rel=0.15)


def test_segments_follow_an_edge_that_the_grid_does_not():
    inside = np.hypot(*(np.indices((96, 128)) - [[[45]], [[70]]])) < 33
    pixels = np.where(inside, 200, 60).astype(np.uint8)[..., None].repeat(3, axis=2)

    def misplaced(picture):
        labels = turbopixels(picture, [48], smallest=1)[0].ravel()
        return np.minimum(np.bincount(labels, inside.ravel()), np.bincount(labels, ~inside.ravel())).sum()

    assert misplaced(pixels) < misplaced(np.zeros_like(pixels)) / 4


def test_each_scale_gives_about_as_many_segments_as_it_asks_for():
    for count, labels in zip((20, 40), turbopixels(np.asarray(scene(1)), [20, 40], smallest=1), strict=True):
        assert np.bincount(labels.ravel()).all()
        assert labels.max() + 1 == pytest.approx(count, rel=0.2)


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 2), (9, 9)])
@pytest.mark.parametrize("count", [0.5, 50, 10_000])
def test_a_picture_of_any_shape_is_segmented(shape, count):
    pixels = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    (labels,) = turbopixels(pixels, [count], smallest=1)
    assert labels.shape == shape
    assert np.bincount(labels.ravel()).all()
