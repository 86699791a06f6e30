"""A search: find the query's regions, rank the collection, and cut a page of hits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from sqlalchemy import Connection

from regionseek.errors import Invalid
from regionseek.profiles.profile import Profile, extractor_key
from regionseek.ranking.feedback import NO_FEEDBACK, Feedback
from regionseek.services import catalogue, names
from regionseek.services.answering import Answer, Question, begin
from regionseek.services.gallery import find_image
from regionseek.services.hits import Hit, hits
from regionseek.services.order import Order
from regionseek.services.paging import Pager
from regionseek.services.ranker import Strategy
from regionseek.services.service import Service
from regionseek.services.shelf import Loaded
from regionseek.services.subject import Pictured, Subject, subject_of
from regionseek.storage import generations, pictures
from regionseek.storage.collections import Collection
from regionseek.storage.filters import Filter
from regionseek.storage.packing import unpack_regions, unpack_signatures
from regionseek.values import Regions


class NoText(Invalid):
    code = "no_text_search"


@dataclass(frozen=True)
class Search(Pictured):
    collection: str = names.DEFAULT_COLLECTION
    text: str | None = None
    positive: Sequence[str] = ()
    negative: Sequence[str] = ()
    strategy: Strategy = field(default_factory=Strategy)
    filter: Filter | None = None
    group_by: str | None = None
    only_copies: bool = False
    min_confidence: float | None = None
    limit: int = 20
    offset: int = 0
    explain: bool = False


def search(service: Service, request: Search) -> list[Hit]:
    with service.turnstile.turn(), service.database.read() as connection:
        collection = catalogue.find_or_imagine(service, connection, request.collection)
        with service.metrics.stages.labels("catch_up").time():
            loaded = service.shelf.current(connection, collection)
        profile = (
            loaded.snapshot.generation.profile if loaded else Profile.model_validate_json(collection.profile)
        )
        request = replace(request, strategy=_tuned(request.strategy, collection, profile).checked(profile))
        return Run(service, connection, collection, profile, request).hits(
            loaded if collection.images else None
        )


def _tuned(strategy: Strategy, collection: Collection, profile: Profile) -> Strategy:
    """The caller's weights prevail. The snapshot may be of a later profile than this transaction sees."""
    tuned = {name: each for name, each in (collection.tuned_weights or {}).items() if name in profile.systems}
    return replace(strategy, weights={**tuned, **strategy.weights})


@dataclass(frozen=True)
class Run:
    """One search, within the transaction that sees the collection as it does."""

    service: Service
    connection: Connection
    collection: Collection
    profile: Profile
    request: Search

    def hits(self, loaded: Loaded | None) -> list[Hit]:
        request, answers = self.request, list[Answer]()
        timed = self.service.metrics.stages.labels
        with timed("decode").time():
            subject, twins = self._subject()
        readers, feedback = self._readers(), self._feedback()
        if loaded is None:
            return []
        # With a text, the picture itself is not what is asked for.
        twins = [] if readers else [key for key in twins if key not in feedback.negative]

        def begun(allowed: np.ndarray) -> Callable[[], Answer]:
            asked = replace(question, twins=[key for key in twins if allowed[key]])
            mask = None if allowed.all() else allowed
            return begin(loaded.snapshot, asked, request.strategy, mask, self._load)

        with timed("describe").time():
            question = replace(self._question(loaded, subject, readers), feedback=feedback)
            first = begun(eligible := self._allowed(loaded))

        def order(allowed: np.ndarray) -> Order:
            answers.append((begun(allowed) if answers else first)())
            return Order.of(answers[-1], request.min_confidence)

        page = slice(request.offset, request.offset + request.limit)
        thresholded = request.only_copies or bool(request.min_confidence)
        pager = Pager(
            self.connection, self.collection.id, page, request.filter, request.group_by, thresholded
        )
        with timed("rank").time():
            cut = pager.cut(order, eligible)
        with timed("locate").time():
            return hits(*cut, answers[0], request.explain)

    def _subject(self) -> tuple[Subject | None, list[int]]:
        if self.request.image is None and self.request.image_id is None:
            return None, []
        return subject_of(self.service, self.connection, self.collection, self.profile, self.request)

    def _feedback(self) -> Feedback:
        judged = self.request.positive, self.request.negative
        if not any(judged):
            return NO_FEEDBACK
        if both := sorted(set(judged[0]) & set(judged[1])):
            raise Invalid(
                f"The image {both[0][:200]!r} is both positive and negative. Take it out of one list."
            )
        return Feedback.of(
            *([find_image(self.connection, self.collection, each).key for each in ids] for ids in judged)
        )

    def _extractors(self) -> list[str]:
        return list(
            dict.fromkeys(self.profile.systems[name].extractor for name in self.request.strategy.weights)
        )

    def _readers(self) -> list[str]:
        if self.request.text is None:
            return []
        if readers := [name for name in self._extractors() if self.profile.extractors[name].reads]:
            return readers
        raise NoText(
            f"None of the systems asked, of the profile {self.profile.name!r}, can search by text. "
            f"The profile 'standard' can: `regionseek reindex --collection {self.collection.name} "
            "--profile standard` moves to it."
        )

    def _question(self, loaded: Loaded, subject: Subject | None, readers: Sequence[str]) -> Question:
        read = {}
        for name in readers:
            self.service.models.fetch(self.profile.extractors[name].needs)
            if regions := self.profile.extractors[name].read(str(self.request.text), self.service.models):
                read[name] = regions
        question = Question(read=read, only_copies=self.request.only_copies)
        if subject is None:
            return question
        indexed = subject.image if subject.box is None else None
        packed = indexed and generations.signatures_of(self.connection, loaded.generation_id, indexed.key)
        names = self._extractors()
        if packed:
            # Signatures serve the ranking, so only verification still needs regions.
            verifier = self.profile.verification and self.profile.systems[self.profile.verification.system]
            names = [name for name in names if verifier and name == verifier.extractor]
        encoded = unpack_signatures(packed) if packed else None
        return replace(question, asked=subject.ask(self.profile, names), frame=subject.frame, encoded=encoded)

    def _allowed(self, loaded: Loaded) -> np.ndarray:
        """Another search may have taken the snapshot past the images that this transaction can see."""
        allowed, only = np.zeros(loaded.change + 1, bool), self.request.filter
        passing = self.service.masks.of(self.connection, self.collection, only) if only else True
        allowed[: self.collection.last_change + 1] = passing
        return allowed

    def _load(self, extractor: str, keys: Sequence[int]) -> dict[int, Regions]:
        key = extractor_key(self.profile.extractors[extractor])
        packed = pictures.packed_regions_by_key(self.connection, self.collection.id, key, keys)
        return {key: unpack_regions(data) for key, data in packed.items()}
