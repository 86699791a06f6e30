"""What every back end promises, for each method of `Index`. The oracle is brute force, or one plain part."""

import itertools
import os
import uuid
from contextlib import closing, nullcontext
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

from regionseek.index import bags, proposals, vectors
from regionseek.index.postings import Postings
from regionseek.index.remote import index_over
from regionseek.index.vectors import RegionVectors
from regionseek.services import milvus_parts, saved_parts
from regionseek.storage import parts
from regionseek.storage.milvus import Milvus
from regionseek.values import unit
from tests.milvus import Lite

WORDS, DIMENSIONS = 40, 32
KEYS = list(range(2, 402, 2))
DELETED = KEYS[3::7]
GENERATIONS = itertools.count(1)


def frames(rng, count):
    corners = rng.random((count, 2)) / 2
    return np.hstack([corners, corners + 0.3])


class Words:
    kind = Postings

    @staticmethod
    def signature(rng, size):
        # Some words are far rarer than others, so that a product may exceed the query's own.
        words = np.sort(rng.choice(WORDS, size, replace=False, p=(p := 0.85 ** np.arange(WORDS)) / p.sum()))
        return bags.signature(words, unit(rng.random(size) + 0.1), frames(rng, size))

    @staticmethod
    def scores(held, query):
        table = np.zeros((len(held) + 1, WORDS))
        for row, each in zip(table, [query, *held.values()], strict=True):
            row[each.arrays["words"]] = each.arrays["weights"]
        idf = np.log((len(held) + 1) / (np.count_nonzero(table[1:], axis=0) + 0.5))
        own, *products = table @ (table[0] * idf)
        return {key: min(p / own, own / p) for key, p in zip(held, products, strict=True) if p}


class Vectors:
    kind = RegionVectors

    @staticmethod
    def signature(rng, size):
        alike = rng.normal(size=DIMENSIONS) + rng.normal(size=(size, DIMENSIONS)) / 2
        return vectors.signature(unit(alike), frames(rng, size))

    @staticmethod
    def scores(held, query):
        asked = query.arrays["vectors"][0] / 127**2
        products = {key: each.arrays["vectors"] @ asked for key, each in held.items()}
        return {key: each.max() for key, each in products.items() if len(each)}


@pytest.fixture(scope="module", params=["files", "milvus"])
def milvus(request, tmp_path_factory):
    if request.param == "files":
        yield None
        return
    url = os.environ.get("REGIONSEEK_TEST_MILVUS")
    with (
        nullcontext() if url else Lite(tmp_path_factory.mktemp("milvus")) as lite,
        closing(Milvus(url or lite.url, None, uuid.uuid4().hex)) as client,
    ):
        yield client
        for name in client.tables():
            client.drop(name)


@pytest.fixture(scope="module", params=[Words, Vectors])
def sort(request):
    return request.param


def saved(milvus, kind, signatures, spans):
    """An index over a saved part for each span of keys. The second stays a file, as while parts move."""
    profile = SimpleNamespace(systems={"it": SimpleNamespace(encoder=SimpleNamespace(index=kind))})
    generation_id, files, blocks = next(GENERATIONS), {}, []
    opener = saved_parts.SavedParts(SimpleNamespace(index=files.get), milvus)
    for number, (after, until) in enumerate(spans):
        token = parts.new_token(in_milvus=bool(milvus) and number != 1)
        part, keys = (
            parts.Part(token, generation_id, after, until),
            [k for k in signatures if after < k <= until],
        )
        its = [{"it": signatures[key]} for key in keys]
        if part.in_milvus:
            milvus_parts.write(milvus, profile, part, [], keys, its)
        files[token] = memoryview(saved_parts.packed(profile, keys, its, part.in_milvus))
        blocks.append(opener.open(None, profile, part).blocks["it"])
    return index_over(kind, blocks)


@dataclass
class World:
    sort: type
    index: object
    held: dict
    queries: list

    @property
    def plain(self):
        return self.sort.kind().extended(list(self.held), list(self.held.values()))

    def check(self, allowed=None, depth=10):
        for query in self.queries:
            scores = self.sort.scores(self.held, query)
            scores = {key: np.float32(s) for key, s in scores.items() if allowed is None or allowed[key]}
            best = sorted(scores, key=lambda key: (-scores[key], key))[:depth]
            found = self.index.search(query, allowed, depth)
            assert found.keys.tolist() == best
            assert np.allclose(found.scores, [scores[key] for key in best], atol=1e-3)


@pytest.fixture(scope="module")
def world(milvus, sort):
    """Three saved parts and a tail, with twins, empty signatures and deletions in each."""
    rng = np.random.default_rng(0)
    signatures = {key: sort.signature(rng, rng.integers(0, 12)) for key in KEYS}
    queries = [sort.signature(rng, size) for size in (1, 4, 9)]
    signatures |= dict.fromkeys(KEYS[::13], queries[1])
    tail = [key for key in KEYS if key > 370]
    index = saved(milvus, sort.kind, signatures, [(0, 200), (200, 230), (230, 370)])
    index = index.without(DELETED[:9]).extended(tail, [signatures[key] for key in tail]).without(DELETED)
    return World(sort, index, {key: signatures[key] for key in KEYS if key not in DELETED}, queries)


@pytest.fixture
def some(world):
    return np.random.default_rng(1).permutation(list(world.held))[:60]


def same(ours, theirs):
    return all(np.array_equal(ours.arrays[name], theirs.arrays[name]) for name in theirs.arrays)


@pytest.mark.parametrize("depth", [1, 25, 20_000])
@pytest.mark.parametrize("share", [None, 0.7, 0.2, 0.02, 0])
def test_it_ranks_as_brute_force_does_and_filters_before_the_cut(world, share, depth):
    world.check(None if share is None else np.random.default_rng(2).random(KEYS[-1] + 1) < share, depth)


@pytest.mark.parametrize("share", [1, 0.5, 0.2])
def test_no_limit_on_one_answer_or_one_filter_changes_the_ranking(world, share, monkeypatch):
    monkeypatch.setattr(proposals, "MOST_HITS", 20)
    monkeypatch.setattr(proposals, "MOST_LISTED", 15)
    world.check(np.random.default_rng(3).random(KEYS[-1] + 1) < share, depth=7)


def test_a_filter_that_bars_just_the_best_images_is_obeyed(world, monkeypatch):
    monkeypatch.setattr(proposals, "MOST_HITS", 8)
    allowed = np.ones(KEYS[-1] + 1, bool)
    allowed[world.plain.search(world.queries[2], None, 90).keys] = False
    World(world.sort, world.index, world.held, world.queries[2:]).check(allowed, depth=3)


def test_a_change_shows_at_once_and_leaves_the_earlier_index_as_it_was(world):
    gone = [999, *world.index.search(world.queries[2], None, 5).keys.tolist()]
    changed = world.index.without(gone).without(gone).extended([500], [world.queries[0]])
    held = {key: each for key, each in world.held.items() if key not in gone} | {500: world.queries[0]}
    World(world.sort, changed, held, world.queries).check()
    world.check()


def test_nothing_is_found_by_an_empty_query_or_once_all_is_deleted(world):
    assert not world.index.search(world.sort.signature(np.random.default_rng(), 0), None, 5)
    assert not world.index.without(KEYS).search(world.queries[1], None, 5)


def test_expanded(world, some):
    asking = world.queries[2], some, np.linspace(1, 0, len(some))
    assert same(world.index.expanded(*asking), world.plain.expanded(*asking))


@pytest.mark.parametrize("boxed", [False, True])
def test_moved(world, some, boxed):
    asking = world.queries[1], world.queries[2], some, np.linspace(1, -0.5, len(some))
    moved = world.index.moved(*asking, boxed=boxed)
    assert same(moved, world.plain.moved(*asking, boxed=boxed)) and not same(moved, world.queries[1])


def test_centre(world, some):
    ours, theirs = world.index.centre(some), world.plain.centre(some)
    assert ours is None if world.sort is Words else same(ours, theirs)


def test_similarities(world, some):
    ours, theirs = (each.similarities(world.queries[2], some) for each in (world.index, world.plain))
    assert ours.any() and np.allclose(ours, theirs, atol=1e-6)


def test_locate(world, some):
    ours, theirs = (each.locate(world.queries[2], some) for each in (world.index, world.plain))
    assert np.isnan(ours).any() and not np.isnan(ours).all()
    assert np.array_equal(ours, theirs, equal_nan=True)


def test_a_signature_may_be_far_longer_than_a_text_in_milvus(milvus, sort):
    rng, many = np.random.default_rng(4), np.arange(20_000)
    large = sort.signature(rng, 3000) if sort is Vectors else None
    large = large or bags.signature(many, unit(np.ones(len(many))), frames(rng, len(many)))
    index = saved(milvus, sort.kind, {1: sort.signature(rng, 3), 2: large}, [(0, 2)])
    found = index.search(large, None, 1)
    assert (found.keys.tolist(), found.scores[0]) == ([2], pytest.approx(1, abs=0.02))
