import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from regionseek.ranking.diffusion import likenesses
from regionseek.values import unit


def cosines(vectors):
    return unit(vectors) @ unit(vectors).T


def test_the_far_end_of_a_chain_of_views_gains_more_than_a_nearer_stranger():
    turns = np.linspace(0, 1.2, 8)
    chain = np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    strangers = np.random.default_rng(0).normal([0.5, 0, 0.87], 0.02, size=(4, 3))
    similarities = cosines(np.vstack([chain, strangers]))
    order = np.argsort(-similarities[0])
    lift = likenesses(5 * similarities[0, order], similarities[np.ix_(order, order)], 3)[np.argsort(order)]
    assert similarities[0, 7] < similarities[0, 8:].min()
    assert lift[7] > lift[8:].max()


def test_a_crowd_of_look_alikes_does_not_overtake_two_true_matches():
    rng = np.random.default_rng(0)
    thing, other = rng.normal(size=(2, 64))
    vectors = np.vstack(
        [thing + 0.5 * rng.normal(size=(3, 64)), thing + other + 0.3 * rng.normal(size=(60, 64))]
    )
    similarities = cosines(vectors)
    order = np.argsort(-similarities[0])
    lift = likenesses(10 * similarities[0, order], similarities[np.ix_(order, order)], 30)
    assert set(order[np.argsort(-lift)[:3]]) == {0, 1, 2}


@given(st.lists(st.integers(0, 200), min_size=3, max_size=60), st.integers(1, 30), st.integers(1, 3))
def test_the_first_is_the_most_alike_and_ties_remain(levels, neighbours, width):
    scores = np.sort(np.array(levels, np.float32))[::-1]
    lift = likenesses(scores, cosines(np.random.default_rng(0).normal(size=(len(scores), width))), neighbours)
    assert lift[0] == lift.max() <= 1.001
    assert lift.min() >= -1.001
    assert not np.diff(lift)[np.diff(scores) == 0].any()
