import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regionseek.index.bags import signature
from regionseek.index.postings import Postings
from tests.index.saving import saved

WORDS = 40


def bag(weights, frames=None):
    words = np.flatnonzero(weights)
    units = np.array(weights)[words] / max(np.linalg.norm(weights), 1e-9)
    return signature(words, units, np.zeros((len(words), 4)) if frames is None else np.array(frames))


def random_bag(rng):
    return bag(rng.uniform(0.1, 1, WORDS) * (rng.random(WORDS) < 0.1))


BAGS = [random_bag(np.random.default_rng(seed)) for seed in range(300)]


def dense(bags):
    vectors = np.zeros((len(bags), WORDS))
    for vector, each in zip(vectors, bags, strict=True):
        vector[each.arrays["words"]] = each.arrays["weights"]
    return vectors


def idf(vectors):
    return np.log((len(vectors) + 1) / (np.count_nonzero(vectors, axis=0) + 0.5))


def grown(batches, rng):
    """An index after these (added, share deleted) steps, and the bags that it should hold, by key."""
    index, held, last = Postings(), {}, 0
    for added, deleted in batches:
        new = {key: BAGS[rng.integers(len(BAGS))] for key in range(last + 1, last + 1 + added)}
        index, held, last = index.extended(list(new), list(new.values())), held | new, last + added
        gone = [key for key in range(last + 2) if rng.random() < deleted]
        index = index.without(gone)
        held = {key: held[key] for key in sorted(held.keys() - set(gone))}
    return index, held


histories = st.lists(st.tuples(st.integers(0, 250), st.sampled_from([0, 0.1, 0.7, 1])), max_size=6)


@given(histories, st.integers(0, 99))
def test_scores_match_brute_force_after_any_adds_and_deletes(batches, seed):
    rng = np.random.default_rng(seed)
    index, held = grown(batches, rng)
    vectors, (query,), allowed = dense(held.values()), dense([BAGS[seed]]), rng.random(2000) < 0.8
    asked = query * idf(vectors)
    expected = {
        key: min(product / (asked @ query), (asked @ query) / product)
        for key, product in zip(held, vectors @ asked, strict=True)
        if product and allowed[key]
    }
    ranking = index.search(BAGS[seed], allowed, 2000)
    assert dict(zip(ranking.keys, ranking.scores, strict=True)) == pytest.approx(expected)
    assert np.array_equal(np.lexsort((ranking.keys, -ranking.scores)), np.arange(len(ranking)))
    assert np.array_equal(index.search(BAGS[seed], allowed, 7).keys, ranking.keys[:7])


@given(histories, st.integers(0, 99))
def test_a_restored_index_ranks_exactly_like_one_that_grew(batches, seed):
    index, held = grown(batches, np.random.default_rng(seed))
    restored = saved(index)
    before, after = (each.search(BAGS[seed], None, 100) for each in (index, restored))
    assert np.array_equal(before.keys, after.keys)
    assert np.array_equal(before.scores, after.scores)
    keys = np.array(list(held)[::-3], np.int64)
    assert np.array_equal(index.similarities(BAGS[seed], keys), restored.similarities(BAGS[seed], keys))


def test_similarities_are_cosines_under_idf():
    rng = np.random.default_rng(0)
    index, held = grown([(400, 0.1), (150, 0), (20, 0)], rng)
    rows = rng.permutation(len(held))[:150]
    vectors = dense(held.values())
    vectors = (vectors * np.sqrt(idf(vectors)))[rows]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    assert np.allclose(
        index.similarities(BAGS[0], np.array(list(held))[rows]), vectors @ vectors.T, atol=1e-5
    )


def test_a_change_leaves_the_earlier_index_as_it_was():
    index = Postings().extended(range(1, 201), BAGS[:200])
    before = index.search(BAGS[0], None, 50)
    index.without(before.keys[:5]).extended(range(201, 301), BAGS[200:])
    assert np.array_equal(index.search(BAGS[0], None, 50).scores, before.scores)


def test_parts_stay_few_and_go_with_their_last_image():
    index, _ = grown([(10, 0)] * 200, np.random.default_rng(0))
    assert len(index.parts) <= np.log2(2000 / 10) + 1
    assert not index.without(range(2001)).parts


def test_an_image_full_of_the_querys_rare_word_does_not_outrank_its_twin():
    query = bag([3, 1])
    index = Postings().extended(range(1, 33), [bag([0, 1]), *[bag([1, 0])] * 30, query])
    assert index.search(query, None, 1).keys.tolist() == [32]


def test_a_word_that_no_image_holds_matches_nothing():
    assert not Postings().extended([1], [bag([1])]).search(bag([0, 0, 0, 1]), None, 5)


def test_a_match_lies_where_most_of_the_querys_words_gather():
    frames = [(0.6, 0.6, 0.7, 0.8), (0.7, 0.6, 0.8, 0.8), (0, 0, 0.1, 0.1), (0, 0, 1, 1)]
    index = Postings().extended([1, 2], [bag([1, 1, 1, 1], frames), bag([0, 0, 0, 1])])
    nowhere, found = index.locate(bag([1, 1, 1]), np.array([2, 1]))
    assert np.isnan(nowhere).all()
    assert found == pytest.approx([0.6, 0.6, 0.8, 0.8], abs=0.05)
