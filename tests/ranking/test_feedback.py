import numpy as np
import pytest

from regionseek.ranking.feedback import REPULSION, TRUST, WITNESSES, Feedback
from regionseek.values import NOTHING, Ranking


def ranking(*keys):
    return Ranking.of(np.array(keys), np.linspace(1, 0.1, len(keys)))


def test_a_system_is_trusted_as_far_as_it_orders_the_judged_pairs():
    feedback = Feedback.of([1, 2], [3, 4])
    right, half, wrong = (
        feedback.trust(ranking(*keys)) for keys in ((1, 2, 3, 4), (1, 3, 4, 2), (3, 4, 1, 2))
    )
    assert (right / wrong, half, feedback.trust(NOTHING)) == pytest.approx((TRUST**0.5, 1, 1))


def test_unjudged_images_stand_in_for_a_missing_list():
    assert Feedback.of([1], []).trust(ranking(1, 2, 3)) == Feedback.of([], [3]).trust(ranking(1, 2, 3)) > 1
    assert Feedback.of([1], []).trust(ranking(1)) == 1


def test_no_number_of_negatives_turns_a_query_round():
    assert -REPULSION < Feedback.of([], range(100)).pulls.sum() < 0


def test_agreement_leaves_the_judged_images_out():
    feedback, keys = Feedback.of([1], [2]), range(3, 10 * WITNESSES)
    assert feedback.agreement(ranking(2, *keys, 1), ranking(1, *keys)) == 1
    assert feedback.agreement(ranking(*reversed(keys)), ranking(*keys)) < 0.1


def test_a_negative_takes_its_look_alikes_down_and_leaves_the_others():
    kinds = np.array([0, 1, 1, 0, 2, 2, 2, 2, 2])
    likenesses = np.array([1, 0.95, 0.9, 0.8, 0, 0, 0, 0, 0])
    after = Feedback.of([0], [1]).corrected(np.arange(9), likenesses, np.equal.outer(kinds, kinds) * 1.0)
    assert after[2] < 0.1
    assert after[3] == pytest.approx(0.8, abs=0.02)


def test_positives_come_first_and_negatives_last_each_in_their_order():
    assert Feedback.of([5, 4, 99], [1, 2]).obeyed(ranking(1, 2, 3, 4, 5)).keys.tolist() == [4, 5, 3, 1, 2]
