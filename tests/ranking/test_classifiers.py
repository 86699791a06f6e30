import numpy as np
import pytest
from scipy.sparse import csr_array

from regionseek.ranking.classifiers import CLASSIFIERS, accuracy, folds_of
from regionseek.values import unit

pytestmark = pytest.mark.filterwarnings("error")
each_classifier = pytest.mark.parametrize("classifier", CLASSIFIERS.values())


def clouds(names, each, spread=0.1):
    """Rows around one axis a label, among 40."""
    centres = np.eye(40)[: len(names)].repeat(each, axis=0)
    return unit(centres + np.random.default_rng(0).normal(0, spread, centres.shape)), np.repeat(names, each)


@each_classifier
@pytest.mark.parametrize("kind", [np.asarray, csr_array])
@pytest.mark.parametrize("names", [["pear", "apple"], ["pear", "apple", "fig"]])
@pytest.mark.parametrize(("each", "spread"), [(8, 0.1), (1, 0.1), (2, 0)])
def test_scores_are_shares_in_the_order_of_the_sorted_labels(classifier, kind, names, each, spread):
    rows, labels = clouds(names, each, spread)
    scores = classifier(kind(rows), labels)(kind(np.eye(40, dtype=np.float32)[: len(names)]))
    assert np.unique(labels)[scores.argmax(axis=1)].tolist() == names
    assert scores.min() >= 0
    assert scores.sum(axis=1) == pytest.approx(1)


@each_classifier
def test_blank_rows_still_give_scores(classifier):
    blank = csr_array((4, 40), dtype=np.float32)
    assert classifier(blank, np.array(list("aabb")))(blank).sum(axis=1) == pytest.approx(1)


@each_classifier
def test_accuracy_is_measured_on_rows_that_were_held_out(classifier):
    rows, labels = clouds(list("abcd"), 10)
    assert accuracy(classifier, rows, labels) == 1
    assert accuracy(classifier, rows, np.random.default_rng(0).permutation(labels)) < 0.5


@pytest.mark.parametrize(("each", "folds"), [(10, 5), (4, 4)])
def test_every_fold_holds_its_share_of_each_label(each, folds):
    labels = np.tile(list("abc"), each)
    for label in "abc":
        assert np.bincount(folds_of(labels)[labels == label]).tolist() == [each // folds] * folds
