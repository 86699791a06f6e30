"""Searches of made-up pictures as the service starts, so that no real one waits for a model or for numba."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import product, takewhile

import numpy as np

from regionseek.errors import Unavailable
from regionseek.profiles.profile import Profile
from regionseek.services.answering import Question, answer
from regionseek.services.generation import Generation
from regionseek.services.ranker import Strategy
from regionseek.services.saved_parts import packed
from regionseek.services.service import Service
from regionseek.services.snapshot import Snapshot
from regionseek.storage import collections
from regionseek.storage.packing import viewed
from regionseek.values import Picture
from regionseek.vision.extractor import Extractor

KEYS = [1, 2, 3, 4]
SIDE = 64
ENCODERS = ("hamming", "vectors", "words")
"""One for each kind of index."""

log = logging.getLogger(__name__)


@contextmanager
def rehearsing(service: Service) -> Iterator[None]:
    """In the background, and a step at a time, so that a stop waits for one step at most."""
    ending = threading.Event()

    def rehearse() -> None:
        try:
            for step in takewhile(lambda _: not ending.is_set(), steps(service)):
                step()
        except Exception:
            log.exception("The rehearsal failed, so the first search will be slow.")

    thread = threading.Thread(target=rehearse)
    thread.start()
    try:
        yield
    finally:
        ending.set()
        thread.join()


def steps(service: Service) -> Iterator[Callable[[], None]]:
    """The extractors that collections use, and then the indexes. It downloads and stores nothing."""
    with service.database.read() as connection:
        used = {status.profile for status in collections.statuses(connection) if status.images}
    extractors = (each for text in used for each in Profile.model_validate_json(text).extractors.values())
    yield from (partial(_describe, service, extractor) for extractor in dict.fromkeys(extractors))
    yield from (partial(_search, service, encoder) for encoder in ENCODERS)


def _describe(service: Service, extractor: Extractor) -> None:
    with suppress(Unavailable):
        extractor.extract(_picture(0), service.models)


def _search(service: Service, encoder: str) -> None:
    """On keypoints, which need no model, so a new install compiles all this before any download."""
    system = {"extractor": "only", "encoder": {"kind": encoder, "descriptor": "rootsift"}}
    profile = Profile.model_validate(
        {"name": "rehearsal", "extractors": {"only": {"kind": "keypoints"}}, "systems": {"only": system}}
    )
    bags = [{"only": profile.extractors["only"].extract(_picture(seed), service.models)} for seed in KEYS]
    generation = Generation.fit(profile, lambda extractor: [bag[extractor] for bag in bags])
    # numba compiles a loop again for the read-only arrays of a saved part.
    saved = viewed(memoryview(packed(profile, KEYS, generation.encode(bags))))["only"]
    block = profile.systems["only"].encoder.index.block.restored(saved)
    fresh = Snapshot.of(generation).extended(KEYS, generation.encode(bags))
    for snapshot, frame in product((Snapshot.of(generation, [{"only": block}]), fresh), (None, (0, 0, 1, 1))):
        found = answer(snapshot, Question(bags[0], frame), Strategy(), None, lambda *_: {})
        found.frames(found.ranking.keys)


def _picture(seed: int) -> Picture:
    pixels = np.random.default_rng(seed).integers(256, size=(SIDE, SIDE, 3), dtype=np.uint8)
    return Picture(pixels, SIDE, SIDE, "image/png")
