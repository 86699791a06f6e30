"""Creating, finding, changing and deleting collections."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection

from regionseek.errors import Conflict, NotFound
from regionseek.profiles.profile import Profile, load_profile
from regionseek.services import indexing, names
from regionseek.services.service import Service
from regionseek.storage import collections, generations
from regionseek.storage.collections import Collection, Status

LISTED_NAMES = 50


class UnknownCollection(NotFound):
    code = "unknown_collection"


@dataclass(frozen=True)
class Summary:
    name: str
    profile: str
    images: int
    systems: list[str]
    text: bool
    tuned_weights: dict[str, float] | None
    state: Literal["ready", "ingesting", "refitting"]
    next_profile: str | None
    obstacle: str | None


def find(connection: Connection, name: str) -> Collection:
    if names.is_collection_name(name) and (collection := collections.find(connection, name)):
        return collection
    valid = collections.names(connection, LISTED_NAMES)
    advice = f"Choose from: {', '.join(valid)}." if valid else "There is none yet: send pictures to /ingest."
    raise UnknownCollection(f"Unknown collection {name[:80]!r}. {advice}")


def find_or_imagine(service: Service, connection: Connection, name: str) -> Collection:
    """The default collection comes into being with its first image. Until then it is merely empty."""
    if name != names.DEFAULT_COLLECTION:
        return find(connection, name)
    return collections.find(connection, name) or Collection(
        0, name, profile_named(service, None).model_dump_json()
    )


def lock(connection: Connection, name: str) -> Collection:
    return indexing.locked(connection, find(connection, name).id)


def answering(service: Service, connection: Connection, collection: Collection) -> Profile:
    """The profile that searches use, which during a move is still the old one."""
    if collection.generation_id is None:
        return Profile.model_validate_json(collection.profile)
    return service.shelf.generation(connection, collection.generation_id).profile


def profile_named(service: Service, name: str | None) -> Profile:
    return load_profile(service.settings.profile if name is None else name, service.settings.profiles)


def create(service: Service, name: str, profile: str | None) -> Summary:
    chosen = profile_named(service, profile).model_dump_json()
    with service.database.write() as connection:
        if not collections.create(connection, names.collection_name(name), chosen):
            raise Conflict(
                f"The collection {name!r} exists already. Choose another name, or delete it first."
            )
        return _summary(collections.statuses(connection, name)[0])


def find_or_create(service: Service, connection: Connection, name: str) -> Collection:
    if not collections.find(connection, names.collection_name(name)):
        collections.create(connection, name, profile_named(service, None).model_dump_json())
    return find(connection, name)


def summary(service: Service, name: str) -> Summary:
    with service.database.read() as connection:
        return _summary(collections.statuses(connection, find(connection, name).name)[0])


def summaries(service: Service) -> list[Summary]:
    with service.database.read() as connection:
        return [_summary(status) for status in collections.statuses(connection)]


def delete(service: Service, name: str) -> None:
    with service.database.write() as connection:
        collection = lock(connection, name)
        collections.remove(connection, collection)
    service.shelf.drop(collection)


def refit(service: Service, name: str, profile: str | None) -> Summary:
    """Asks the worker for a new generation, perhaps of another profile. The old one answers until then."""
    chosen = None if profile is None else profile_named(service, profile).model_dump_json()
    with service.database.write() as connection:
        collection = lock(connection, name)
        if chosen and chosen != collection.profile:
            collections.assign(connection, collection, profile=chosen, tuned_weights=None)
        if collection.images:
            collections.count(connection, collection, refits_asked=1)
            collections.assign(connection, collection, obstacle=None)
        else:
            # There is nothing to fit on, so the next image starts afresh.
            generations.give_up(connection, collection.id)
            collections.assign(connection, collection, generation_id=None, refits_asked=0, fitted_images=0)
        return _summary(collections.statuses(connection, name)[0])


def _summary(status: Status) -> Summary:
    profile, wanted = (Profile.model_validate_json(text) for text in (status.profile, status.next_profile))
    return Summary(
        name=status.name,
        profile=profile.name,
        images=status.images,
        systems=list(profile.systems),
        text=any(extractor.reads for extractor in profile.extractors.values()),
        tuned_weights=status.tuned_weights,
        state="ingesting" if status.ingesting else "refitting" if status.refitting else "ready",
        next_profile=None if wanted == profile else wanted.name,
        obstacle=status.obstacle if status.refitting else None,
    )
