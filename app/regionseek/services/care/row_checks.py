"""Checks of what is in the database: counters, facts, regions and signatures."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from safetensors import SafetensorError
from sqlalchemy import Table

from regionseek.profiles.profile import Profile, extractor_key
from regionseek.services import indexing
from regionseek.services.care.faults import Fault, Scene
from regionseek.services.service import Service
from regionseek.storage import collections, generations, images, inventory, pictures, tables
from regionseek.storage.collections import Collection
from regionseek.storage.images import Image
from regionseek.storage.packing import unpack, unpack_regions, unpack_signatures

BATCH = 256


def database(scene: Scene) -> Iterator[Fault]:
    for complaint in inventory.complaints(scene.connection):
        yield Fault("damaged_database", "the database", f"{complaint}. Restore a backup.")


def counters(scene: Scene) -> Iterator[Fault]:
    for row in inventory.miscounted(scene.connection, tables.collections):
        mend = partial(_recount, scene.service, row.id, tables.collections, row.id)
        yield Fault("wrong_count", row.name, "The collection's counters disagree with its images.", mend)
    for row in inventory.miscounted(scene.connection, tables.jobs):
        mend = partial(_recount, scene.service, row.collection_id, tables.jobs, row.id)
        yield Fault("wrong_count", f"job {row.id}", "The job's counters disagree with its items.", mend)


def contents(scene: Scene) -> Iterator[Fault]:
    for collection in inventory.every_collection(scene.connection):
        if collection.generation_id is None:
            continue
        generation = generations.get(scene.connection, collection.generation_id)
        profile, refit = (
            Profile.model_validate_json(generation.profile),
            partial(_refit, scene.service, collection),
        )
        fitted = generations.fitted(scene.connection, generation.id)
        if not (fitted and all(_reads(unpack, data) for data in fitted.values())):
            yield Fault("bad_encoders", collection.name, "Its vocabularies are missing or damaged.", refit)
        if strays := inventory.stray_signatures(scene.connection, collection):
            yield Fault("stray_signatures", collection.name, f"{len(strays):,} belong to no image.", refit)
        last_key = 0
        while batch := images.after_key(scene.connection, collection.id, last_key, BATCH):
            yield from _images(scene, collection, profile, batch)
            last_key = batch[-1].key


def _images(
    scene: Scene, collection: Collection, profile: Profile, batch: Sequence[Image]
) -> Iterator[Fault]:
    extractors = {extractor_key(extractor): name for name, extractor in profile.extractors.items()}
    regions = pictures.packed_regions(scene.connection, [image.content for image in batch], extractors)
    signatures = inventory.signatures_of(scene.connection, collection.generation_id, batch)
    misstated = inventory.misstated(scene.connection, batch)
    for image in batch:
        subject = f"{collection.name}/{image.id}"
        if image.key in misstated:
            mend = partial(_restate, scene.service, image)
            yield Fault("wrong_facts", subject, "Filters would not see its metadata as it is.", mend)
        for key, name in extractors.items():
            if not _reads(unpack_regions, regions[image.content].get(key)):
                mend = partial(_redescribe, scene.service, collection, image, key)
                yield Fault("bad_regions", f"{subject} ({name})", "Its regions are missing or damaged.", mend)
        if not _reads(unpack_signatures, signatures.get(image.key)):
            mend = partial(_refit, scene.service, collection)
            yield Fault("bad_signature", subject, "Its signature is missing or damaged.", mend)


def _reads(unpacker: Callable[[bytes], object], data: bytes | None) -> bool:
    try:
        unpacker(data or b"")
    except (SafetensorError, zlib.error, KeyError):
        return False
    return True


def _recount(service: Service, collection_id: int, table: Table, row_id: int | str) -> None:
    with service.database.write() as connection:
        indexing.locked(connection, collection_id)
        inventory.recount(connection, table, row_id)


def _restate(service: Service, seen: Image) -> None:
    with service.database.write() as connection:
        collection = indexing.locked(connection, seen.collection_id)
        for image in images.by_keys(connection, collection.id, [seen.key]).values():
            images.set_metadata(connection, image, image.metadata, collection.last_change + 1)
        collections.count(connection, collection, last_change=1)


def _redescribe(service: Service, collection: Collection, image: Image, extractor: str) -> None:
    with service.database.write() as connection:
        inventory.forget_regions(connection, image.content, extractor)
    _refit(service, collection)


def _refit(service: Service, collection: Collection) -> None:
    """A refit describes the images that lack regions, and replaces all encoders and signatures."""
    with service.database.write() as connection:
        collections.count(connection, indexing.locked(connection, collection.id), refits_asked=1)
