"""Making described pictures searchable: encode them, then add rows, signatures and changes in one step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import fmean

from sqlalchemy import Connection

from regionseek.errors import NotFound
from regionseek.profiles.profile import Profile
from regionseek.services.describing import regions_of
from regionseek.services.generation import Generation
from regionseek.services.service import Service
from regionseek.storage import blobs, collections, generations, images, pictures
from regionseek.storage.collections import Collection
from regionseek.storage.images import Image, Metadata
from regionseek.storage.packing import pack, pack_signatures
from regionseek.storage.pictures import Content, Description
from regionseek.values import Regions


@dataclass(frozen=True)
class Entry:
    """An image to be."""

    id: str
    name: str
    content: Content
    metadata: Metadata
    source: str | None = None
    location: str | None = None
    stamp: str | None = None


@dataclass(frozen=True)
class Encoded:
    signatures: bytes
    misfit: float


@dataclass(frozen=True)
class Writer:
    """Changes to a locked collection, whose generation is the one that encoded these pictures."""

    connection: Connection
    collection: Collection
    described: Mapping[Content, Description]
    encoded: Mapping[Content, Encoded]

    def add(self, entries: Sequence[Entry], replaced: Sequence[Image] = ()) -> list[Image]:
        """Once a transaction."""
        first_key = self.collection.last_change + len(replaced) + 1
        added = [self._image(key, entry) for key, entry in enumerate(entries, first_key)]
        remove(self.connection, self.collection, replaced)
        if not added:
            return []
        pictures.save(self.connection, {entry.content: self.described[entry.content] for entry in entries})
        images.add(self.connection, added)
        assert self.collection.generation_id is not None
        signatures = {image.key: self.encoded[image.content].signatures for image in added}
        generations.add_signatures(self.connection, self.collection.generation_id, signatures)
        count, misfit = len(added), sum(self.encoded[image.content].misfit for image in added)
        collections.count(
            self.connection,
            self.collection,
            images=count,
            last_change=count,
            added=count,
            added_misfit=misfit,
        )
        return added

    def _image(self, key: int, entry: Entry) -> Image:
        facts = self.described[entry.content]
        return Image(
            collection_id=self.collection.id,
            key=key,
            width=facts.width,
            height=facts.height,
            media_type=facts.media_type,
            **entry.content._asdict(),
            **{name: value for name, value in vars(entry).items() if name != "content"},
        )


def remove(connection: Connection, collection: Collection, gone: Sequence[Image]) -> None:
    """The transaction holds the collection's lock, and has taken no change number since it read its row."""
    if gone:
        images.remove(connection, collection.id, [image.key for image in gone], collection.last_change + 1)
        collections.count(connection, collection, images=-len(gone), last_change=len(gone), removed=len(gone))
        blobs.suspect(connection, {image.sha256 for image in gone})


def locked(connection: Connection, collection_id: int) -> Collection:
    return _existing(collections.get(connection, collection_id, lock=True))


@contextmanager
def writing(
    service: Service, collection_id: int, describe: Callable[[Profile], Mapping[Content, Description]]
) -> Iterator[Writer]:
    """Describes and encodes with no lock held, and again if a refit has overtaken that work."""
    while True:
        with service.database.read() as connection:
            seen = _existing(collections.get(connection, collection_id))
            generation = (
                service.shelf.generation(connection, seen.generation_id) if seen.generation_id else None
            )
        profile = generation.profile if generation else Profile.model_validate_json(seen.profile)
        described = describe(profile)
        bags = [regions_of(profile, description) for description in described.values()]
        if bags and not generation:
            _start(service, seen, _fit(profile, bags))
            continue
        encoded = dict(zip(described, encode(generation, bags), strict=True)) if generation else {}
        with service.database.write() as connection:
            collection = locked(connection, collection_id)
            if collection.generation_id == seen.generation_id:
                yield Writer(connection, collection, described, encoded)
                return


def encode(generation: Generation, bags: Sequence[Mapping[str, Regions]]) -> list[Encoded]:
    return [
        Encoded(pack_signatures(by_system), fmean(signature.misfit for signature in by_system.values()))
        for by_system in (generation.encode(bags) if bags else [])
    ]


def packed_encoders(generation: Generation) -> dict[str, bytes]:
    return {system: pack({"": arrays}) for system, arrays in generation.fitted.items()}


def _fit(profile: Profile, bags: Sequence[Mapping[str, Regions]]) -> Generation:
    return Generation.fit(profile, lambda extractor: [bag[extractor] for bag in bags])


def _start(service: Service, seen: Collection, generation: Generation) -> None:
    """A collection's first generation. It counts as fitted on nothing, so a refit soon follows."""
    with service.database.write() as connection:
        collection = locked(connection, seen.id)
        if collection.generation_id is None and collection.profile == seen.profile:
            generation_id = generations.begin(connection, seen.id, seen.profile, 0)
            generations.add_encoders(connection, generation_id, packed_encoders(generation))
            generations.finish(connection, seen.id, generation_id)
            collections.assign(connection, collection, generation_id=generation_id)


def _existing(collection: Collection | None) -> Collection:
    if collection is None:
        raise NotFound("The collection has just been deleted.")
    return collection
