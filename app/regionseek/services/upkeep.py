"""The worker's chores: saving indexes, and removing what nothing uses any more."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from regionseek.errors import DiskFull, Unavailable
from regionseek.services.leases import renewing
from regionseek.services.service import Service
from regionseek.services.shelf import Loaded
from regionseek.storage import blobs, collections, generations, jobs

# Replaying fewer changes than this at a start is cheaper than saving again.
UNSAVED_CHANGES = 500
UNSAVED_SHARE = 0.05
ROWS_A_TRANSACTION = 1000
# A lapse costs a whole backup, and the pause of a killed one only delays the sweeper.
LEASES_A_PAUSE = 6
JOB_SECONDS = 30 * 24 * 3600


def save_index(service: Service, token: str, loaded: Loaded) -> None:
    try:
        service.shelf.save(token, loaded)
    except DiskFull:
        # It fails alike if the generation was given up, and the sweeper took the half-written file.
        if is_wanted(service, loaded.generation_id):
            raise
    with service.database.write() as connection:
        if not generations.mark_saved(connection, loaded.generation_id, loaded.change):
            service.store.delete_index(token)


def is_wanted(service: Service, generation_id: int) -> bool:
    with service.database.write() as connection:
        return generations.is_wanted(connection, generation_id)


def save_next_index(service: Service) -> bool:
    with service.database.read() as connection:
        collection_id = collections.next_to_save(connection, UNSAVED_CHANGES, UNSAVED_SHARE)
    return collection_id is not None and save_index_of(service, collection_id)


def save_index_of(service: Service, collection_id: int) -> bool:
    with service.database.read() as connection:
        collection = collections.get(connection, collection_id)
        if not (collection and collection.generation_id):
            return False
        token = generations.get(connection, collection.generation_id).token
        loaded = service.shelf.load(connection, collection, collection.generation_id, collection.last_change)
    save_index(service, token, loaded)
    return True


def sweep_blobs(service: Service) -> bool:
    with service.database.read() as connection:
        if not blobs.any_suspect(connection):
            return False
    with service.database.write() as connection:
        service.store.delete_blobs(blobs.forget_unused(connection, ROWS_A_TRANSACTION))
    return True


@contextmanager
def unswept(service: Service) -> Iterator[None]:
    """No blob that is in use at any moment of this block is removed before its end. Or else it raises."""
    token, seconds = secrets.token_hex(16), LEASES_A_PAUSE * service.settings.lease_seconds
    with service.database.write() as connection:
        blobs.pause(connection, token, seconds)
    with renewing(service, lambda connection, _: blobs.prolong(connection, token, seconds)):
        yield
    with service.database.write() as connection:
        if not blobs.resume(connection, token):
            raise Unavailable(
                f"This stalled for {seconds:g} s, and files may have gone meanwhile. Try again."
            )


def sweep_generations(service: Service) -> bool:
    with service.database.read() as connection:
        if not (unwanted := generations.next_unwanted(connection)):
            return False
    with service.database.write() as connection:
        if generations.wear_down(connection, unwanted.id, ROWS_A_TRANSACTION):
            service.store.delete_index(unwanted.token)
            generations.remove(connection, unwanted.id)
    return True


def empty_journal(service: Service) -> bool:
    service.database.empty_journal()
    return False


def forget_old_jobs(service: Service) -> bool:
    with service.database.write() as connection:
        jobs.forget_old(connection, JOB_SECONDS)
    return False
