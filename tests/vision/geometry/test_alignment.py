import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regionseek.vision.geometry.alignment import Constellation, alignments
from regionseek.vision.geometry.placement import Placement


def stars(seed, count=120):
    rng = np.random.default_rng(seed)
    descriptors = rng.normal(size=(count, 128)).astype(np.float32)
    descriptors /= np.linalg.norm(descriptors, axis=1, keepdims=True)
    points = rng.uniform(1, 99, count) + 1j * rng.uniform(1, 99, count)
    arrows = 3 * np.exp(2j * np.pi * rng.random(count))
    return Constellation(100 + 100j, points, arrows, descriptors[:, :64], descriptors[:, 64:])


@given(st.integers(0, 999), st.floats(0, 6.28), st.floats(0.3, 1), st.booleans())
def test_any_similarity_is_found_among_three_times_as_many_wrong_matches(seed, angle, scale, mirrored):
    query, wrong, turn = stars(seed), stars(seed + 1000), scale * np.exp(1j * angle)
    hand = np.conj if mirrored else np.asarray
    points = np.r_[turn * hand(query.points[:30] - 50 - 50j) + 75 + 75j, 1.5 * wrong.points[30:]]
    arrows = np.r_[turn * hand(query.arrows[:30]), wrong.arrows[30:]]
    hit = Constellation(150 + 150j, points, arrows, query.kept, query.negated * (-1 if mirrored else 1))
    found = next(alignments(query, hit, 6))
    pairs = (np.c_[each[:30].real, each[:30].imag] for each in (query.points, points))
    assert 30 <= found.inliers <= 32
    assert found.matrix[:, :2] == pytest.approx(cv2.estimateAffine2D(*pairs)[0][:, :2], abs=0.02)


def test_matches_in_no_order_align_nothing():
    query, wrong = stars(1), stars(2)
    hit = Constellation(wrong.size, wrong.points, wrong.arrows, query.kept, query.negated)
    assert not list(alignments(query, hit, 6))


@pytest.mark.parametrize(
    ("matrix", "shares"),
    [
        ([[1, 1e-7, -1e-6], [0, 1, 1e-6]], (1, 1)),
        ([[0.5, 0, 0], [0, 0.5, 0]], (1, 0.25)),
        ([[-1, 0, 60], [0, 1, 0]], (0.5, 0.5)),
    ],
)
def test_a_placement_knows_how_much_of_each_picture_overlaps(matrix, shares):
    size = np.array([120, 80])
    assert Placement(np.array(matrix, float), size, size).shares == pytest.approx(shares)
