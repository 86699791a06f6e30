"""Learning a collection's weights from a field of labels, and keeping them if they do better."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from sqlalchemy import Connection

from regionseek.errors import Conflict, TooFewExamples
from regionseek.profiles.profile import Profile
from regionseek.services import catalogue, indexing
from regionseek.services.crossvalidation import CrossValidation, Probe, Tuning
from regionseek.services.service import Service
from regionseek.storage import collections, facts, generations, images, labels
from regionseek.storage.collections import Collection
from regionseek.storage.packing import unpack_signatures

LEAST_QUERIES, MOST_QUERIES = 10, 200


def tune(service: Service, name: str, field: str) -> Tuning:
    with service.database.read() as connection:
        collection = catalogue.find(connection, name)
        validation = _validation(service, connection, collection, field)
    with service.turnstile.turn():
        tuning = validation.tuning(collection.tuned_weights or {})
    if tuning.better:
        with service.database.write() as connection:
            locked = indexing.locked(connection, collection.id)
            _check_settled(locked, validation.snapshot.generation.profile)
            collections.assign(connection, locked, tuned_weights=tuning.weights)
    return tuning


def clear(service: Service, name: str) -> None:
    with service.database.write() as connection:
        collections.assign(connection, catalogue.lock(connection, name), tuned_weights=None)


def _validation(
    service: Service, connection: Connection, collection: Collection, field: str
) -> CrossValidation:
    probes = list(_probes(connection, collection, field))
    kinds, loaded = len({probe.label for probe in probes}), service.shelf.current(connection, collection)
    if loaded is None or len(probes) < LEAST_QUERIES or kinds < 2:
        raise TooFewExamples(
            f"Tuning needs {LEAST_QUERIES} images that share their label with another, and 2 such labels. "
            f"The metadata field {field!r} gives {len(probes)} and {kinds}."
        )
    if loaded.generation_id != collection.generation_id:
        raise Conflict("The collection has just been refitted. Tune it again.")
    _check_settled(collection, loaded.snapshot.generation.profile)
    labelled = np.zeros(loaded.change + 1, bool)
    labelled[labels.keys(connection, collection.id, field)] = True
    return CrossValidation(loaded.snapshot, probes, labelled)


def _probes(connection: Connection, collection: Collection, field: str) -> Iterator[Probe]:
    examples = labels.sample(connection, collection.id, field, most=MOST_QUERIES, each=MOST_QUERIES, least=2)
    # An image asks once, or it could teach the weights that it is then scored with.
    chosen = {example.key: example.label for example in examples}
    packed = generations.signatures_by_key(connection, collection.generation_id or 0, list(chosen))
    members = cache(lambda label: np.array(facts.keys_with(connection, collection.id, field, [label])))
    found = images.by_keys(connection, collection.id, list(packed))
    for image in {found[key].content: found[key] for key in chosen if key in found}.values():
        label, twins = (
            chosen[image.key],
            [i.key for i in images.showing(connection, collection.id, image.content)],
        )
        if len(relevant := np.setdiff1d(members(label), twins)):
            yield Probe(label, unpack_signatures(packed[image.key]), twins, relevant)


def _check_settled(collection: Collection, answering: Profile) -> None:
    if Profile.model_validate_json(collection.profile) != answering:
        raise Conflict("The collection is moving to another profile. Tune it when its state is ready.")
