"""A search: find the query's regions, rank the collection, and cut a page of hits."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import Connection

from regionseek.box import Box
from regionseek.profiles.profile import Profile, extractor_key
from regionseek.services import catalogue, names, paging
from regionseek.services.gallery import find_image
from regionseek.services.paging import Order
from regionseek.services.ranker import Ranked, Strategy, rank
from regionseek.services.service import Service
from regionseek.services.shelf import Loaded
from regionseek.services.subject import Subject
from regionseek.storage import images, pictures
from regionseek.storage.collections import Collection
from regionseek.storage.images import Image
from regionseek.storage.pictures import Content
from regionseek.values import Frame


@dataclass(frozen=True)
class Search:
    collection: str = names.DEFAULT_COLLECTION
    image: bytes | None = None
    image_id: str | None = None
    box: Box | None = None
    strategy: Strategy = field(default_factory=Strategy)
    limit: int = 20
    offset: int = 0
    explain: bool = False


@dataclass(frozen=True)
class Standing:
    score: float
    rank: int


@dataclass(frozen=True)
class Hit:
    image: Image
    score: float | None = None
    box: Box | None = None
    explain: Mapping[str, Standing] | None = None


def search(service: Service, request: Search) -> list[Hit]:
    with service.database.read() as connection:
        collection = catalogue.find_or_imagine(service, connection, request.collection)
        loaded = service.shelf.current(connection, collection)
        profile = (
            loaded.snapshot.generation.profile if loaded else Profile.model_validate_json(collection.profile)
        )
        strategy = request.strategy.checked(profile)
        subject, twins = _subject(service, connection, collection, profile, request)
        if not (loaded and collection.images):
            return []
        asked = subject.ask(
            profile, dict.fromkeys(profile.systems[name].extractor for name in strategy.weights)
        )
        allowed = _allowed(collection, loaded)
        ranked = rank(loaded.snapshot, asked, strategy, boxed=bool(subject.frame), allowed=allowed)
        order = Order.of(ranked.ranking, [twin.key for twin in twins])
        page = slice(request.offset, request.offset + request.limit)
        scored = paging.scored(connection, collection.id, order.keys, order.scores, page)
        unscored = paging.unscored(connection, collection.id, order.keys, page)
    rows = np.array([row for row, _ in scored], int)
    frames = _frames(ranked, order.sources[rows], subject.frame, rows < len(twins))
    standings = _standings(ranked) if request.explain else None
    hits = [
        Hit(
            image,
            float(order.scores[row]),
            _box(frame, image),
            None if standings is None else standings[image.key],
        )
        for (row, image), frame in zip(scored, frames, strict=True)
    ]
    return hits + [Hit(image, explain={} if request.explain else None) for image in unscored]


def _subject(
    service: Service, connection: Connection, collection: Collection, profile: Profile, request: Search
) -> tuple[Subject, list[Image]]:
    """The query's picture, and the images with the very same bytes."""
    if request.image is None:
        content = find_image(connection, collection, str(request.image_id)).content
    else:
        content = Content(hashlib.sha256(request.image).hexdigest())
    twins = images.showing(connection, collection.id, content)
    keys = [extractor_key(extractor) for extractor in profile.extractors.values()]
    stored = pictures.packed_regions(connection, [content], keys)[content] if twins else {}
    return Subject(service, request.image, next(iter(twins), None), stored, request.box), twins


def _allowed(collection: Collection, loaded: Loaded) -> np.ndarray | None:
    """Another search may have taken the snapshot past this transaction, which cannot see the newest images."""
    return (
        np.arange(loaded.change + 1) <= collection.last_change
        if loaded.change > collection.last_change
        else None
    )


def _frames(ranked: Ranked, sources: np.ndarray, frame: Frame | None, is_twin: np.ndarray) -> np.ndarray:
    frames = np.full((len(sources), 4), np.nan)
    if frame:
        frames[is_twin] = frame
        frames[~is_twin] = ranked.locate(sources[~is_twin])
    return frames


def _box(frame: np.ndarray, image: Image) -> Box | None:
    return None if np.isnan(frame[0]) else Box.of(tuple(frame.tolist()), image.width, image.height)


def _standings(ranked: Ranked) -> dict[int, dict[str, Standing]]:
    standings: dict[int, dict[str, Standing]] = defaultdict(dict)
    for system, ranking in ranked.by_system.items():
        for place, (key, score) in enumerate(
            zip(ranking.keys.tolist(), ranking.scores.tolist(), strict=True), 1
        ):
            standings[key][system] = Standing(score, place)
    return standings
