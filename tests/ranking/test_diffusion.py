import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from regionseek.ranking.diffusion import diffused


def test_the_best_images_neighbours_overtake_a_stranger():
    group = np.array([0, 0, 1, 0, 1, 1])
    similarities = (group == group[:, None]).astype(np.float32)
    scores = diffused(np.array([5, 4, 3, 2.9, 2, 1]), similarities, neighbours=2, seeds=2, strength=3)
    assert np.argsort(-scores).tolist() == [0, 1, 3, 2, 4, 5]


def test_a_strong_copy_does_not_let_look_alikes_overtake_a_weak_one():
    before = np.array([1000, 60, *np.linspace(2, 1, 30)], np.float32)
    similarities = np.ones((32, 32), np.float32)
    similarities[1] = similarities[:, 1] = 0
    assert np.argsort(-diffused(before, similarities, 20, 15, strength=16))[:2].tolist() == [0, 1]


@given(st.lists(st.integers(0, 20), min_size=2, max_size=60), st.integers(1, 30), st.integers(1, 30))
def test_the_first_stays_first_no_score_falls_and_ties_remain(levels, neighbours, seeds):
    before = np.sort(np.array(levels, np.float32))[::-1]
    vectors = np.random.default_rng(0).normal(size=(len(before), 3)).astype(np.float32)
    after = diffused(before, vectors @ vectors.T, neighbours, seeds, strength=6)
    assert np.array_equal(after == after.max(), before == before[0])
    assert (after >= before).all()
    assert not np.diff(after)[np.diff(before) == 0].any()
