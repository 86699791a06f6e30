import numpy as np

from regionseek.ranking.weighting import MOST_FACTOR, leads, learned


def test_a_lead_is_a_relevant_image_less_an_irrelevant_one_and_a_missing_score_is_zero():
    table = np.array([[3, 1], [np.nan, 2]])
    assert {tuple(row) for row in leads(table, np.array([True, False]))} == {(2, -2)}
    assert leads(table, np.array([True, True])).shape == (0, 2)


def test_weights_follow_each_systems_signal_over_its_variance():
    # For Gaussian leads the best weights are mean / variance: here 1, 1/4 and 0.
    pairs = np.random.default_rng(0).normal([1, 1, 0], [1, 2, 1], (20_000, 3))
    sharp, blunt, blind = learned(pairs, np.ones(3))
    assert 3 < sharp / blunt < 5
    assert 0 < blind < blunt / 2


def test_a_misleading_system_is_never_silenced_and_a_mute_one_keeps_its_weight():
    pairs = np.random.default_rng(0).normal([1, -5, 0], [1, 1, 0], (2000, 3))
    _, misleading, mute = learned(pairs, np.array([1, 1, 25.0]))
    assert 1 / MOST_FACTOR - 1e-9 <= misleading < 0.2
    assert mute == 25


def test_without_pairs_weights_stay():
    assert learned(np.empty((0, 2)), np.array([1.0, 2.0])).tolist() == [1, 2]
