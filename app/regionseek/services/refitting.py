"""Building a collection's next generation beside the one that answers, and swapping them in one step."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean

from sqlalchemy import Connection

from regionseek.errors import NotFound, Unavailable
from regionseek.profiles.profile import Profile, extractor_key
from regionseek.services import indexing
from regionseek.services.batches import Batch, Crew
from regionseek.services.describing import regions_of
from regionseek.services.generation import Generation
from regionseek.services.indexing import Encoded
from regionseek.services.leases import renewing
from regionseek.services.saving import save_index
from regionseek.services.service import Service
from regionseek.settings import cores
from regionseek.storage import blobs, collections, generations, images, pictures
from regionseek.storage.collections import Collection
from regionseek.storage.images import Image
from regionseek.storage.packing import unpack_regions
from regionseek.storage.pictures import Content, Description
from regionseek.values import Regions

BATCH = 128

log = logging.getLogger(__name__)


def refit_next(service: Service, crew: Crew) -> bool:
    """False if no refit was due."""
    with service.database.read() as connection:
        collection_id = collections.next_to_refit(connection)
    if collection_id is None:
        return False
    with suppress(NotFound):
        with service.database.write() as connection:
            start = indexing.locked(connection, collection_id)
            if not collections.next_to_refit(connection, among=collection_id):
                return True
            new_id = generations.begin(connection, start.id, start.profile, service.settings.lease_seconds)
        try:
            with renewing(
                service, lambda connection, seconds: generations.renew(connection, new_id, seconds)
            ):
                Refit(service, crew, start, Profile.model_validate_json(start.profile), new_id).run()
        except Unavailable as problem:
            # The lease runs out by itself, and the next attempt then starts.
            with service.database.write() as connection:
                collections.assign(connection, start, obstacle=str(problem))
            raise
    return True


@dataclass
class Refit:
    service: Service
    crew: Crew
    start: Collection
    """As it was when the refit began."""
    profile: Profile
    generation_id: int
    last_key: int = 0
    misfits: list[float] = field(default_factory=list)

    def run(self) -> None:
        # Or each attempt during an outage would fit and encode everything, and then fail to save it.
        self.service.store.confirm()
        if self.service.milvus:
            self.service.milvus.confirm()
        generation = self._fit()
        while self._encode_batch(generation):
            pass
        # Before the swap, so that no search has to build it.
        save_index(self.service, self.start.id, self.generation_id)
        while not self._swap():
            self._encode_batch(generation)
        log.info("Refitted %s on %d images.", self.start.name, self.start.images)

    def _fit(self) -> Generation:
        with self.service.database.read() as connection:
            sample = images.sample(connection, self.start.id, self.profile.sample)
        for first in range(0, len(sample), BATCH):
            self._described(sample[first : first + BATCH])
        contents = list(dict.fromkeys(image.content for image in sample))
        generation = Generation.fit(self.profile, lambda extractor: self._regions(contents, extractor))
        with self.service.database.write() as connection:
            self._lock(connection)
            generations.add_encoders(connection, self.generation_id, indexing.packed_encoders(generation))
        return generation

    def _regions(self, contents: Sequence[Content], extractor: str) -> list[Regions]:
        key = extractor_key(self.profile.extractors[extractor])
        with self.service.database.read() as connection:
            packed = pictures.packed_regions(connection, contents, [key])
        found = [regions[key] for regions in packed.values() if regions]
        if not (bags := list(self.service.threads.map(unpack_regions, found))):
            raise NotFound("No image is left to fit on.")
        return bags

    def _described(self, some: Sequence[Image]) -> dict[Content, Description]:
        """From stored regions, unless the profile has changed. Then pixels are read, once."""
        batch = Batch(self.service, self.crew, {image.content: image.location for image in some})
        described = dict(batch.describe(self.profile))
        for content, problem in batch.failed.items():
            log.warning("%s will not be scored in %s. %s", content.sha256, self.start.name, problem)
        if batch.fresh:
            with self.service.database.write() as connection:
                kept = blobs.keep(connection, {content.sha256 for content in batch.fresh})
                pictures.save(connection, {c: described[c] for c in batch.fresh if c.sha256 in kept})
        return described

    def _encode_batch(self, generation: Generation) -> bool:
        """True if there may be more."""
        with self.service.database.read() as connection:
            batch = images.after_key(connection, self.start.id, self.last_key, BATCH)
        if not batch:
            return False
        described = self._described(batch)
        encoded = dict(zip(described, self._encoded(generation, list(described.values())), strict=True))
        with self.service.database.write() as connection:
            self._lock(connection)
            left = images.by_keys(connection, self.start.id, [image.key for image in batch]).values()
            signatures = {
                image.key: encoded[image.content].signatures for image in left if image.content in encoded
            }
            generations.add_signatures(connection, self.generation_id, signatures)
        self.last_key = batch[-1].key
        self.misfits += [each.misfit for each in encoded.values()]
        return len(batch) == BATCH

    def _encoded(self, generation: Generation, described: Sequence[Description]) -> Iterator[Encoded]:
        """On all cores: unpacking and the encoders' products let go of the interpreter."""

        def share(first: int) -> list[Encoded]:
            bags = [regions_of(self.profile, each) for each in described[first : first + size]]
            return indexing.encode(generation, bags)

        size = len(described) // cores() + 1
        return chain.from_iterable(self.service.threads.map(share, range(0, len(described), size)))

    def _swap(self) -> bool:
        """False if images have arrived that are not encoded yet."""
        with self.service.database.write() as connection:
            collection = self._lock(connection)
            if images.after_key(connection, collection.id, self.last_key, 1):
                return False
            generations.finish(connection, collection.id, self.generation_id)
            # Readers of the new generation start from its saved parts, which know of no earlier removal.
            images.forget_removals(connection, collection.id, until=self.start.last_change)
            fitted = {"fitted_images": self.start.images, "fitted_misfit": fmean(self.misfits or [0])}
            collections.assign(
                connection,
                collection,
                generation_id=self.generation_id,
                added_misfit=0,
                obstacle=None,
                **fitted,
            )
            answered = {name: -getattr(self.start, name) for name in ("added", "removed", "refits_asked")}
            collections.count(connection, collection, **answered)
        return True

    def _lock(self, connection: Connection) -> Collection:
        collection = indexing.locked(connection, self.start.id)
        if not generations.is_wanted(connection, self.generation_id):
            raise NotFound("This generation has been given up.")
        return collection
