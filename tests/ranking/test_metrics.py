import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from regionseek.ranking.metrics import RECALLS, average_precision, precision_at, precision_recall

HITS = np.array([1, 0, 0, 1, 1, 0], bool)


def test_a_relevant_image_that_is_left_out_counts_as_never_found():
    assert average_precision(HITS, relevant=4) == pytest.approx((1 + 2 / 4 + 3 / 5) / 4)
    assert average_precision(HITS[:0], relevant=4) == 0


@given(st.lists(st.booleans(), min_size=2, max_size=40).filter(any))
def test_average_precision_agrees_with_scikit_learn(hits):
    expected = average_precision_score(hits, -np.arange(len(hits)))
    assert average_precision(np.array(hits), sum(hits)) == pytest.approx(expected)


def test_precision_at_k_counts_missing_ranks_as_misses():
    assert [precision_at(HITS, k) for k in (1, 4, 10)] == [1, 2 / 4, 3 / 10]


def test_the_curve_gives_the_best_precision_at_each_recall_or_beyond():
    curve = dict(zip(RECALLS.tolist(), precision_recall(HITS, relevant=4), strict=True))
    assert [curve[recall] for recall in (0, 0.25, 0.3, 0.75, 0.8, 1)] == [1, 1, 3 / 5, 3 / 5, 0, 0]
    assert not precision_recall(HITS[:0], relevant=4).any()
