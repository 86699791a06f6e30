import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regionseek.index import codes as module
from regionseek.index.code_lists import PREFIXES, RADIUS
from regionseek.index.codes import FULL_VOTE, VOTES, Codes
from regionseek.values import Signature
from tests.index.saving import saved

MIRROR = np.array([0, 255], np.uint8).repeat(4)


def signature(seed):
    """Codes are mostly zeros or mostly a mirror's, so that many match."""
    rng = np.random.default_rng(seed)
    count = rng.integers(0, 12) if seed else 10
    codes = np.packbits(rng.random((count, 64)) < 0.12, axis=1) ^ MIRROR * np.uint8(seed % 2)
    return Signature({"words": rng.integers(0, 4, count, np.uint16), "codes": codes})


def brute_force(query, keys, slack=64):
    words, codes = query.arrays["words"], query.arrays["codes"]
    votes = np.zeros((len(keys), 2, len(words)))
    for row, key in enumerate(keys):
        image = signature(key).arrays
        for hand, asked in enumerate([codes, codes ^ MIRROR]):
            distances = np.unpackbits(asked[:, None] ^ image["codes"], axis=2).sum(axis=2, dtype=int)
            near = np.bitwise_count((asked[:, :1] ^ image["codes"][:, 0]) % PREFIXES) <= slack
            least = distances.min(axis=1, where=near & (words[:, None] == image["words"]), initial=RADIUS)
            votes[row, hand] = np.append(VOTES, 0)[least]
    weights = 1 / np.sqrt(FULL_VOTE + votes.sum(axis=(0, 1)))
    scores = (votes @ weights).max(axis=1) / (FULL_VOTE * weights.sum())
    return {key: score for key, score in zip(keys, scores, strict=True) if score}


@given(st.lists(st.tuples(st.integers(0, 9), st.sets(st.integers(1, 40)), st.booleans()), max_size=8))
def test_any_history_of_changes_scores_as_brute_force_does(history):
    index, live, last = Codes(), set(), 0
    for added, deleted, restarted in history:
        keys, last = range(last + 1, last + added + 1), last + added
        index = index.extended(keys, [signature(key) for key in keys]).without(sorted(deleted))
        index = saved(index) if restarted else index
        live = (live | set(keys)) - deleted
    ranking = index.search(signature(0), None, 1000)
    assert dict(zip(ranking.keys, ranking.scores, strict=True)) == pytest.approx(
        brute_force(signature(0), sorted(live))
    )
    at_once = Codes().extended(sorted(live), [signature(key) for key in sorted(live)])
    assert np.array_equal(at_once.search(signature(0), None, 1000).scores, ranking.scores)


@pytest.mark.parametrize("exact", [True, False])
def test_long_lists_score_as_brute_force_does_and_a_large_index_skips_distant_prefixes(exact, monkeypatch):
    monkeypatch.setattr(module, "EXACT_IMAGES", 10**6 if exact else 0)
    index = Codes()
    for keys in range(1, 600), range(600, 620):
        index = index.extended(keys, [signature(key) for key in keys])
    assert [part.block.runs.shape[1] for part in index.parts] == [PREFIXES + 1, 2]
    ranking = saved(index).search(signature(0), None, 1000)
    expected = brute_force(signature(0), range(1, 620), 64 if exact else 1)
    assert dict(zip(ranking.keys, ranking.scores, strict=True)) == pytest.approx(expected)


def test_a_change_leaves_the_old_index_as_it_was():
    index = Codes().extended(range(1, 9), [signature(key) for key in range(1, 9)])
    before = index.search(signature(0), None, 20).keys.tolist()
    index.extended(range(9, 30), [signature(key) for key in range(9, 30)]).without(range(1, 20))
    index.without(range(1, 8))
    assert index.search(signature(0), None, 20).keys.tolist() == before != []


def test_a_filter_applies_before_the_cut():
    index = Codes().extended(range(1, 30), [signature(key) for key in range(1, 30)])
    odd = [key for key in index.search(signature(0), None, 30).keys if key % 2]
    assert index.search(signature(0), np.arange(30) % 2 == 1, 3).keys.tolist() == odd[:3]
