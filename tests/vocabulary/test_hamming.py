import numpy as np
import pytest

from regionseek.index.codes import Codes
from regionseek.vocabulary.hamming import Hamming
from tests.edits import EDITS, keypoints, keypoints_of, photo

NAMES = ["astronaut", "coffee", "chelsea", "camera", "coins", "gravel"]
BAGS = [keypoints_of(name) for name in NAMES]


def best(sample, query):
    fitted = Hamming().fit(sample)
    index = Codes().extended(range(len(BAGS)), Hamming().encode(fitted, BAGS))
    return index.search(Hamming().encode(fitted, [query])[0], None, 2)


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_picture_finds_its_original_far_ahead(edit):
    ranking = best(BAGS, keypoints(EDITS[edit](photo("astronaut"))))
    assert ranking.keys[0] == 0
    assert ranking.scores[0] > 3 * ranking.scores[1]


@pytest.mark.parametrize("sample", [[], [BAGS[0][:0]], [BAGS[0][:5]], BAGS[:1]])
def test_the_smallest_samples_give_a_vocabulary_that_works(sample):
    ranking = best(sample, BAGS[1])
    assert (ranking.keys[0], ranking.scores[0]) == (1, pytest.approx(1))


def test_the_same_sample_gives_the_same_vocabulary():
    first, second = Hamming().fit(BAGS), Hamming().fit(BAGS)
    assert all(np.array_equal(first[name], second[name]) for name in first)


def test_a_picture_without_keypoints_finds_nothing():
    assert not len(best(BAGS, BAGS[0][:0]))
