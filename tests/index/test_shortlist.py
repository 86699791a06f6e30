import numpy as np
import pytest

from regionseek.index import shortlist, vector_rows
from regionseek.index.vectors import RegionVectors, signature
from regionseek.values import unit
from tests.index.saving import saved

IMAGES, REGIONS, KINDS = 4200, 3, 60
RNG = np.random.default_rng(0)
CENTRES = RNG.normal(size=(KINDS, 64))
# Images of a kind arrive together, so a query's matches all lie in one part.
KIND = np.arange(IMAGES) * KINDS // IMAGES


def bag(kind, regions=1):
    return signature(unit(CENTRES[kind] + RNG.normal(size=(regions, 64))), np.zeros((regions, 4)))


@pytest.fixture(scope="module")
def exact():
    index = RegionVectors()
    for keys in range(3000), range(3000, 4100), range(4100, IMAGES):
        index = index.extended(keys, [bag(KIND[key], REGIONS) for key in keys])
    return index.without(range(0, IMAGES, 7))


@pytest.fixture(scope="module")
def sketched(exact):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vector_rows, "SKETCHED_IMAGES", 1000)
        patch.setattr("regionseek.index.sketch.LIST_LENGTH", 128)
        return saved(exact)


@pytest.fixture(autouse=True)
def large(monkeypatch):
    monkeypatch.setattr(shortlist, "EXACT_BYTES", 0)
    monkeypatch.setattr(shortlist, "LEAST_RESCORED", 0)


@pytest.mark.parametrize(
    "allowed",
    [None, np.arange(IMAGES) % 3 == 0, np.arange(IMAGES) % 100 == 1, KIND % 20 == 3],
    ids=["all", "a third", "fewer than the depth", "other kinds than the query's"],
)
def test_sketches_find_nearly_what_a_full_scan_does_and_score_it_exactly(exact, sketched, allowed):
    shared = []
    for query in map(bag, range(0, KINDS, 4)):
        full, found = exact.search(query, allowed, IMAGES), sketched.search(query, allowed, 50)
        assert len(found) == min(50, len(full))
        assert np.array_equal(found.scores, full.scores_of(found.keys))
        shared.append(np.isin(full.keys[:10], found.keys[:10]).mean())
    assert np.mean(shared) >= 0.95


def test_only_large_saved_parts_are_spared_a_full_scan(sketched):
    blocks, live = zip(*((part.block, part.live) for part in sketched.parts), strict=True)
    large, _, small = shortlist.contenders(blocks, live, bag(0).arrays["vectors"][0], 50)
    assert len(large) <= 210
    assert len(small) == live[2].sum()
