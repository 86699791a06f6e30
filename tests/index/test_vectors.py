import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from regionseek.index.vectors import RegionVectors, signature
from regionseek.values import unit
from tests.index.saving import saved

WHOLE = [0, 0, 1, 1]


def bag(vectors, frames=None):
    return signature(unit(np.array(vectors)), np.array(frames or [WHOLE] * len(vectors)).reshape(-1, 4))


def brute_force(signatures, query, depth):
    asked = query.arrays["vectors"][0].astype(int)
    scores = {key: (each.arrays["vectors"] @ asked).max() for key, each in signatures.items()}
    return sorted(scores, key=lambda key: (-scores[key], key))[:depth], scores


@given(
    st.integers(0, 999),
    st.lists(st.integers(1, 40), min_size=1, max_size=6),
    st.integers(1, 9),
    st.booleans(),
)
def test_any_history_of_changes_ranks_as_brute_force_does(seed, batches, depth, filtered):
    rng, index, held, last = np.random.default_rng(seed), RegionVectors(), {}, 0
    for size in batches:
        # Few directions, so that ties are common, and an image's regions are alike.
        new = {
            last + 1 + n: bag(rng.integers(-1, 2, 3) + rng.integers(0, 2, (rng.integers(1, 40), 3)))
            for n in range(size)
        }
        index, held, last = index.extended(list(new), list(new.values())), held | new, last + size
        gone = rng.integers(1, last + 3, rng.integers(0, size + 1)).tolist()
        index, held = index.without(gone), {key: each for key, each in held.items() if key not in gone}
    allowed, query = rng.random(last + 1) < 0.5 if filtered else None, bag([rng.normal(size=3)])
    keys, scores = brute_force({key: held[key] for key in held if not filtered or allowed[key]}, query, depth)
    for each in index, saved(index):
        found = each.search(query, allowed, depth)
        assert found.keys.tolist() == keys
        assert np.allclose(found.scores, [scores[key] / 127**2 for key in keys])


def test_a_query_without_vectors_abstains():
    assert not RegionVectors().extended([1], [bag([[1, 0]])]).search(bag(np.zeros((0, 2))), None, 5)


def test_a_match_is_placed_on_the_whole_thing_rather_than_on_a_piece_of_it():
    thing, piece = [0.2, 0.2, 0.6, 0.6], [0.2, 0.2, 0.3, 0.3]
    index = RegionVectors().extended([4], [bag([[0, 1], [1, 0.2], [1, 0.1]], [WHOLE, thing, piece])])
    frames = index.extended([7], [bag([[1, 0]], [piece])]).locate(bag([[1, 0]]), np.array([7, 5, 4]))
    assert np.allclose(frames, [piece, [np.nan] * 4, thing], atol=0.005, equal_nan=True)


def test_images_are_compared_and_the_query_expanded_by_the_regions_that_matched():
    ground = [0, 0, 1]
    index = RegionVectors().extended([1, 2], [bag([ground, [1, 1, 0]]), bag([ground, [1, -1, 0]])])
    query = bag([[1, 0, 0]])
    assert np.allclose(index.similarities(query, np.array([2, 1])), np.eye(2), atol=0.01)
    moved = index.expanded(query, np.array([2, 1]), np.array([0, 2**0.5]))
    assert np.allclose(moved.arrays["vectors"][0, :3] / 127, unit(np.array([2, 1, 0])), atol=0.01)
