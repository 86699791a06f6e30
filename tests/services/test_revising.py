import numpy as np
import pytest

from regionseek.index import bags, vectors
from regionseek.index.postings import Postings
from regionseek.index.vectors import RegionVectors
from regionseek.ranking.feedback import Feedback
from regionseek.services.ballots import Ballot
from regionseek.services.revising import CONTEXT, Revision
from regionseek.values import unit

LEFT, RIGHT = [0, 0, 0.4, 1], [0.6, 0, 1, 1]
KEYS = range(1, 61)


def regions(*directions):
    return vectors.signature(unit(np.array(directions)), np.array([LEFT, RIGHT][: len(directions)]))


def words(*placed):
    numbers, frames = map(np.array, zip(*placed, strict=True))
    return bags.signature(numbers, unit(np.ones(len(numbers))), frames)


def cast(index, query, rounds=0):
    return Ballot.cast(index, query, 1, rounds, None, 100)


@pytest.mark.parametrize("rounds", [0, 2])
def test_a_vector_moves_to_the_region_that_it_matched_in_a_positive_and_not_to_the_rest(rounds):
    backdrop, things = [0, 0, 0, 1], [[1, 1, 0, 0]] * 20 + [[1.1, 0, 1, 0]] * 20
    index = RegionVectors().extended(range(1, 41), [regions(backdrop, thing) for thing in things])
    ballot = cast(index, regions([1, 0, 0, 0]), rounds)
    [revised] = Revision(Feedback.of([1], [21]), None, 100, True).ballots({"": ballot}, {}).values()
    assert (ballot.ranking.keys[0], revised.ranking.keys[:20].tolist()) == (21, list(range(1, 21)))
    assert revised.query.arrays["vectors"][0, 3] == 0
    assert revised.weight < ballot.weight


@pytest.mark.parametrize(("boxed", "expected"), [(True, [1, 2]), (False, [1, 2, 3])])
def test_a_box_takes_only_the_words_that_lie_in_a_positives_match(boxed, expected):
    index = Postings().extended(
        [1, 2], [words((1, LEFT), (2, LEFT), (3, RIGHT)), words((1, LEFT), (4, LEFT))]
    )
    query, gone = words((1, LEFT)), 9
    moved = index.moved(query, query, np.array([gone, 2, 1]), np.array([1, -0.2, 1]), boxed=boxed)
    assert moved.arrays["words"].tolist() == expected


def test_a_system_that_abstained_joins_only_if_it_finds_the_same_unjudged_images():
    def index(alike):
        return RegionVectors().extended(KEYS, [regions([1, 0] if key in alike else [0, 1]) for key in KEYS])

    leader = cast(index(range(1, 13)), regions([1, 0]))
    silent = {
        "same thing": index(range(1, 13)),
        "same backdrop": index([1, 2, *range(30, 61)]),
        "none": Postings(),
    }
    ballots = Revision(Feedback.of([1, 2], []), None, 100, True).ballots({"leader": leader}, silent)
    assert ballots["same thing"].weight == pytest.approx(CONTEXT * ballots["leader"].weight)
    assert ballots["same backdrop"].weight < 0.05
    assert "none" not in ballots
