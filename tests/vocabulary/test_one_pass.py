from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from regionseek.vocabulary.one_pass import one_pass, seed_rows


def by_definition(samples, size, rho):
    rows = seed_rows(samples, size, np.random.default_rng(0))
    centres, members = list(samples[rows].astype(float)), [1] * size
    for sample in np.delete(samples, rows, axis=0):
        (distances,) = cdist([sample], centres)
        nearest = distances.argmin()
        if distances[nearest] >= rho and len(centres) < 2 * size:
            centres, members = [*centres, sample.astype(float)], [*members, 1]
        else:
            members[nearest] += 1
            centres[nearest] += (sample - centres[nearest]) / members[nearest]
    return np.array(centres)


@pytest.mark.parametrize(("rho", "words"), [(np.inf, [20]), (2.6, range(21, 40)), (0.1, [40])])
def test_blocks_give_what_one_sample_at_a_time_gives(rho, words):
    samples = np.random.default_rng(0).normal(size=(600, 5)).astype(np.float32)
    centres = one_pass(samples, 20, rho)
    assert len(centres) in words
    assert centres == pytest.approx(by_definition(samples, 20, rho), abs=1e-4)


def test_seeds_are_drawn_by_their_squared_distance_to_all_those_before():
    points, rng, draws = np.array([[0], [1], [5], [7]], np.float32), np.random.default_rng(0), 3000
    squares, seen = (
        cdist(points, points) ** 2,
        Counter(tuple(seed_rows(points, 3, rng)) for _ in range(draws)),
    )
    for a, b, c in permutations(range(4), 3):
        left = np.minimum(squares[a], squares[b])
        chance = squares[a, b] / squares[a].sum() * left[c] / left.sum() / 4
        assert seen[a, b, c] / draws == pytest.approx(chance, abs=4 * (chance / draws) ** 0.5)


def test_no_seed_is_drawn_twice_even_when_nearly_all_are_needed():
    samples = np.random.default_rng(0).normal(1000, 0.01, (300, 4)).astype(np.float32)
    assert len(set(seed_rows(samples, 299, np.random.default_rng(0)))) == 299
