"""The worker's chores: removing what nothing uses any more."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

from regionseek.errors import Unavailable
from regionseek.services.leases import renewing
from regionseek.services.service import Service
from regionseek.storage import blobs, generations, jobs, parts

ROWS_A_TRANSACTION = 1000
# A lapse costs a whole backup, and the pause of a killed one only delays the sweeper.
LEASES_A_PAUSE = 6
JOB_SECONDS = 30 * 24 * 3600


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
    """And the parts of saved indexes that are no longer in any."""
    with service.database.read() as connection:
        unwanted, token = generations.next_unwanted(connection), parts.next_unwanted(connection)
    if unwanted:
        with service.database.write() as connection:
            if generations.wear_down(connection, unwanted, ROWS_A_TRANSACTION):
                generations.remove(connection, unwanted)
    if token:
        with service.database.write() as connection:
            if parts.remove(connection, token):
                service.store.delete_index(token)
    return bool(unwanted or token)


def sweep_milvus(service: Service, unwanted_since: dict[str, float]) -> bool:
    """The tables of generations that have gone, once the searches that had begun on them are over."""
    if service.milvus:
        # Listed first, since a generation is older than its tables.
        tables = service.milvus.tables()
        with service.database.read() as connection:
            wanted = generations.ids(connection)
        for name in [name for name, generation_id in tables.items() if generation_id not in wanted]:
            if time.monotonic() - unwanted_since.setdefault(name, time.monotonic()) > parts.GRACE_SECONDS:
                service.milvus.drop(name)
                del unwanted_since[name]
    return False


def empty_journal(service: Service) -> bool:
    service.database.empty_journal()
    return False


def forget_old_jobs(service: Service) -> bool:
    with service.database.write() as connection:
        jobs.forget_old(connection, JOB_SECONDS)
    return False
