"""Whatever is done in whatever order, the service agrees with a dictionary and with dense arithmetic."""

import hashlib
from contextlib import ExitStack, nullcontext
from functools import cache

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from regionseek.services import catalogue, deleting, gallery, saving
from regionseek.services.care.check import check
from regionseek.services.describing import regions_of
from regionseek.services.gallery import UnknownImage
from regionseek.services.ranker import Strategy
from regionseek.services.search import Search, search
from regionseek.storage.filters import Filter
from tests.direct import SMALL, direct, queue
from tests.pictures import jpeg

NAME = "history"
QUERY = 0

ids, seeds, shelves = st.sampled_from("abcdef"), st.integers(0, 7), st.integers(0, 1)
picture = cache(jpeg)


def sha(seed):
    return hashlib.sha256(picture(seed)).hexdigest()


def brute_force(bags, query):
    """Each image's score, from dense rows of word weights, which the query's idf multiplies."""
    rows = np.array(bags).reshape(-1, len(query))
    asked = query * np.log((len(rows) + 1) / ((rows > 0).sum(axis=0) + 0.5))
    return [min(share, 1 / share) if share else 0 for share in rows @ asked / (query @ asked)]


class History(RuleBasedStateMachine):
    def __init__(self, settings, regions):
        super().__init__()
        self.settings, self.regions, self.running = settings, regions, ExitStack()
        # Both are (seed, shelf) by id.
        self.indexed, self.queued = {}, {}
        self.restart()
        catalogue.create(self.service, NAME, None)

    def teardown(self):
        with self.running:
            faults = check(self.service).faults
            catalogue.delete(self.service, NAME)
            self.site.sweep()
        assert faults == []

    @rule(new=st.dictionaries(ids, seeds, min_size=1, max_size=4), shelf=shelves, at_once=st.booleans())
    def add(self, new, shelf, at_once):
        queue(
            self.service, NAME, {image_id: picture(seed) for image_id, seed in new.items()}, {"shelf": shelf}
        )
        self.queued |= {image_id: (seed, shelf) for image_id, seed in new.items()}
        if at_once:
            self.work()

    @precondition(lambda self: self.queued)
    @rule()
    def work(self):
        self.site.work()
        self.indexed, self.queued = self.indexed | self.queued, {}

    @rule(image_id=ids, seed=seeds, shelf=shelves)
    def replace(self, image_id, seed, shelf):
        _, is_new = gallery.put(self.service, NAME, image_id, picture(seed), None, {"shelf": shelf})
        assert is_new == (image_id not in self.indexed)
        self.indexed[image_id] = seed, shelf
        self.queued.pop(image_id, None)

    @precondition(lambda self: self.indexed)
    @rule(data=st.data(), shelf=shelves)
    def patch(self, data, shelf):
        image_id = data.draw(st.sampled_from(sorted(self.indexed)))
        gallery.patch(self.service, NAME, image_id, {"shelf": shelf})
        self.indexed[image_id] = self.indexed[image_id][0], shelf

    @rule(image_id=ids)
    def delete(self, image_id):
        known = [each.pop(image_id) for each in (self.indexed, self.queued) if image_id in each]
        with nullcontext() if known else pytest.raises(UnknownImage):
            deleting.delete(self.service, NAME, image_id)

    @rule()
    def refit(self):
        catalogue.refit(self.service, NAME, None)
        self.site.refit()

    @rule()
    def sweep(self):
        with self.service.database.read() as connection:
            collection = catalogue.find(connection, NAME)
        if collection.generation_id:
            saving.save_index(self.service, collection.id, collection.generation_id)
        self.service.shelf.tend(self.service.database)
        self.site.sweep()
        assert self.site.files("blobs") == {
            sha(seed) for seed, _ in [*self.indexed.values(), *self.queued.values()]
        }

    @rule()
    def restart(self):
        self.running.close()
        self.site = self.running.enter_context(direct(self.settings))
        self.service = self.site.service

    @invariant()
    def lists_what_was_written(self):
        listed = gallery.listing(self.service, NAME, "", 100, None, None)
        assert {image.id: (image.sha256, image.metadata) for image in listed} == {
            image_id: (sha(seed), {"shelf": shelf}) for image_id, (seed, shelf) in self.indexed.items()
        }

    @precondition(lambda self: self.indexed)
    @invariant()
    def scores_as_brute_force_does(self):
        query, *bags = self.dense([QUERY, *(seed for seed, _ in self.indexed.values())])
        scores = dict(zip(self.indexed, brute_force(bags, query), strict=True))
        assert self.scores(None) == pytest.approx(scores, abs=1e-3)
        on_shelf = {image_id: scores[image_id] for image_id, (_, shelf) in self.indexed.items() if shelf}
        assert self.scores(Filter({"shelf": 1})) == pytest.approx(on_shelf, abs=1e-3)

    def dense(self, seeds):
        """From pixels. Only the vocabulary comes from the service."""
        with self.service.database.read() as connection:
            generation = self.service.shelf.generation(
                connection, catalogue.find(connection, NAME).generation_id
            )
        rows = np.zeros((len(seeds), generation.profile.systems["colour"].encoder.size))
        for row, signature in zip(
            rows, generation.signatures("colour", list(map(self.regions, seeds))), strict=True
        ):
            row[signature.arrays["words"]] = signature.arrays["weights"]
        return rows

    def scores(self, only):
        strategy = Strategy(systems=("colour",), rerank=False)
        hits = search(
            self.service, Search(NAME, image=picture(QUERY), strategy=strategy, filter=only, explain=True)
        )
        assert len({hit.image.id for hit in hits}) == len(hits)
        return {hit.image.id: hit.explain["colour"].score if hit.explain else 0 for hit in hits}


def test_every_history_agrees_with_brute_force(fresh):
    small = fresh.model_copy(update=SMALL)
    with direct(small) as site:
        profile = catalogue.profile_named(site.service, None)

    @cache
    def regions(seed):
        description = site.crew.describe(picture(seed), 0, list(profile.extractors.values()))
        return regions_of(profile, description)["segments"]

    run_state_machine_as_test(
        lambda: History(small, regions), settings=settings(max_examples=10, stateful_step_count=30)
    )
