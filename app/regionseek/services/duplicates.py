"""Grouping a collection's copies: a job that searches by each image, and the groups that its pairs make."""

from contextlib import suppress
from dataclasses import replace

from regionseek.errors import Invalid, NotFound
from regionseek.profiles.profile import extractor_key
from regionseek.ranking.grouping import grouped
from regionseek.services import catalogue, indexing, progress
from regionseek.services.hits import Hit
from regionseek.services.ranker import Strategy
from regionseek.services.search import Search, search
from regionseek.services.service import Service
from regionseek.storage import images, jobs, pictures, queue
from regionseek.storage.images import Image
from regionseek.storage.jobs import Job
from regionseek.storage.packing import unpack_regions
from regionseek.storage.queue import Lease
from regionseek.vision.geometry.verdict import FEW_KEYPOINTS

# Groups are joined through their members, so no one image has to find all its copies.
NEIGHBOURS = 32


def start(service: Service, collection: str) -> Job:
    with service.database.write() as connection:
        locked = catalogue.lock(connection, collection)
        if not catalogue.answering(service, connection, locked).verification:
            raise Invalid(
                "Telling copies takes a profile with verification, such as standard, fast or classic."
            )
        job_id = jobs.create(connection, locked.id, "duplicates")
        jobs.extend_with_every_image(connection, locked.id, job_id, "duplicates")
        return progress.find(connection, job_id)


def examine(service: Service, lease: Lease) -> None:
    pairs = []
    for image, request in _searches(service, lease):
        with suppress(NotFound):
            pairs += [
                _pair(image, hit) for hit in search(service, request) if hit.copy and hit.image != image
            ]
    with service.database.write() as connection:
        indexing.locked(connection, lease.collection_id)
        held = queue.still_held(connection, lease)
        jobs.add_copies(connection, lease.job_id, pairs if held else [])
        queue.settle(
            connection, lease.job_id, {key: replace(lease.items[key], state="indexed") for key in held}
        )


def groups(service: Service, job_id: str) -> tuple[Job, list[list[Image]]]:
    """Of the images that are still there: the largest group first, and in each the largest image."""
    with service.database.read() as connection:
        job = progress.find(connection, job_id)
        if job.kind != "duplicates":
            raise Invalid(
                "This job is an ingest. POST /collections/{name}/duplicates starts one that finds copies."
            )
        joined = grouped(
            *(jobs.copies_found(connection, job.id, holding=holding) for holding in (False, True))
        )
        found = images.by_keys(connection, job.collection_id, [key for group in joined for key in group])
    members = ([found[key] for key in group if key in found] for group in joined)
    ordered = [
        sorted(group, key=lambda i: (-i.width * i.height, i.id)) for group in members if len(group) > 1
    ]
    return job, sorted(ordered, key=lambda group: (-len(group), group[0].id))


def _pair(image: Image, hit: Hit) -> tuple[int, int, bool]:
    """The one that holds the other comes first. Two different pictures cannot each fill most of a third."""
    of_image, of_hit = hit.shares
    first, second = (image, hit.image) if of_image < of_hit else (hit.image, image)
    return first.key, second.key, min(hit.shares) <= 0.5


def _searches(service: Service, lease: Lease) -> list[tuple[Image, Search]]:
    """Keypoint postings alone serve most images, and read a small part of the collection."""
    with service.database.read() as connection:
        collection = catalogue.find(connection, progress.find(connection, lease.job_id).collection)
        profile = catalogue.answering(service, connection, collection)
        if not profile.verification:
            return []
        system = profile.verification.system
        batch = images.by_ids(
            connection, collection.id, {str(item.image_id) for item in lease.items.values()}
        )
        extractor = extractor_key(profile.extractors[profile.systems[system].extractor])
        packed = pictures.packed_regions_by_key(
            connection, collection.id, extractor, [i.key for i in batch.values()]
        )
    rich = {key for key, data in packed.items() if len(unpack_regions(data)) >= FEW_KEYPOINTS}
    # A system that weighs nothing is not asked, and nothing would then be verified.
    weights = {} if profile.systems[system].weight else {system: 1.0}
    strategies = {True: Strategy(systems=(system,), weights=weights), False: Strategy(weights=weights)}
    return [
        (
            image,
            Search(
                collection=collection.name,
                image_id=image.id,
                strategy=strategies[image.key in rich],
                limit=NEIGHBOURS,
            ),
        )
        for image in batch.values()
    ]
