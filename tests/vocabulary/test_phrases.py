from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from regionseek.values import Regions, unit
from regionseek.vocabulary.neighbours import NEIGHBOURS
from regionseek.vocabulary.phrases import Phrases, deviations

SIZE = 12
each_reading = pytest.mark.parametrize("among", ["image", "collection"])


def regions(descriptors):
    count = len(descriptors)
    frames = np.tile(np.float16([0.1, 0.2, 0.3, 0.4]), (count, 1))
    return Regions(frames, np.full(count, 0.04, np.float16), {"surf": np.reshape(descriptors, (count, 6))})


def bag(seed, count=40):
    return regions(np.random.default_rng(seed).integers(-127, 128, (count, 6), np.int8))


def by_matrix(firsts, seconds, size):
    matrix = np.zeros((size, size))
    matrix[firsts, seconds] = 1
    return matrix.std(axis=1) + matrix.std(axis=0)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1))
def test_deviations_are_those_of_the_binary_matrix(phrases):
    firsts, seconds = np.array(phrases).T
    assert deviations(firsts, seconds, 5) == pytest.approx(by_matrix(firsts, seconds, 5))


@each_reading
@pytest.mark.parametrize("neighbours", ["nnp", "ball-tree"])
def test_a_keypoint_is_linked_to_its_nearest_neighbour_and_never_to_itself(neighbours, among):
    sample, phrases = (
        [bag(seed) for seed in range(3)],
        Phrases("surf", SIZE, neighbours=neighbours, among=among),
    )
    fitted, own = phrases.fit(sample), sample[0].traits["surf"]
    others = own if among == "image" else np.vstack([each.traits["surf"] for each in sample])
    nearest = others[cdist(own, others).argsort(axis=1)[:, 1]]
    words = (cdist(each, fitted["centres"].T).argmin(axis=1) for each in (own, nearest))
    (signature,) = phrases.encode(fitted, sample[:1])
    weights = np.bincount(signature.arrays["words"], signature.arrays["weights"], SIZE)
    assert weights == pytest.approx(unit(by_matrix(*words, SIZE)), abs=1e-3)


def test_clusters_find_most_neighbours_but_not_all():
    points = bag(0, 400).traits["surf"].astype(np.float32)
    exact, clustered = (NEIGHBOURS[name](points)(points)[:, 1] for name in ("nnp", "clusternn"))
    assert 0.5 < np.mean(exact == clustered) < 1


def test_a_repeated_keypoint_changes_nothing():
    phrases, once = Phrases("surf", SIZE), bag(0)
    single, double = phrases.encode(phrases.fit([bag(1)]), [once, once[np.tile(np.arange(40), 2)]])
    assert np.array_equal(single.arrays["weights"], double.arrays["weights"])


@each_reading
@pytest.mark.parametrize("neighbours", NEIGHBOURS)
@pytest.mark.parametrize("learned", [0, 1, 2, 3])
def test_however_few_the_keypoints_a_signature_is_sound(neighbours, among, learned):
    phrases = Phrases("surf", neighbours=neighbours, among=among)
    for count, signature in enumerate(
        phrases.encode(phrases.fit([bag(9, learned)]), [bag(0, n) for n in range(4)])
    ):
        weights = signature.arrays["weights"].astype(float)
        assert (weights > 0).all()
        assert not len(weights) or (count and weights @ weights == pytest.approx(1, abs=0.01))


def test_an_unknown_search_is_refused():
    with pytest.raises(ValueError, match="nnp, clusternn, ball-tree"):
        replace(Phrases("surf"), neighbours="kd-tree")
