"""Following a job, cancelling it, and trying its failures again."""

from collections.abc import Callable

from sqlalchemy import Connection

from regionseek.errors import NotFound
from regionseek.services import catalogue, indexing
from regionseek.services.service import Service
from regionseek.storage import jobs
from regionseek.storage.items import Item, ItemState
from regionseek.storage.jobs import Job


class UnknownJob(NotFound):
    code = "unknown_job"

    @classmethod
    def of(cls, job_id: str) -> "UnknownJob":
        return cls(
            f"There is no job {job_id[:80]!r}. A job is kept for 30 days, or until its collection goes."
        )


def find(connection: Connection, job_id: str) -> Job:
    if job_id.isalnum() and (found := jobs.find(connection, job_id)):
        return found
    raise UnknownJob.of(job_id)


def job(service: Service, job_id: str) -> Job:
    with service.database.read() as connection:
        return find(connection, job_id)


def newest(service: Service, collection: str, most: int) -> list[Job]:
    with service.database.read() as connection:
        return jobs.newest(connection, catalogue.find(connection, collection).id, most)


def items(service: Service, job_id: str, state: ItemState | None, after: int, most: int) -> dict[int, Item]:
    with service.database.read() as connection:
        return jobs.items_after(connection, find(connection, job_id).id, state, after, most)


def cancel(service: Service, job_id: str) -> Job:
    return _changed(service, job_id, jobs.cancel)


def retry(service: Service, job_id: str) -> Job:
    return _changed(service, job_id, jobs.retry)


def _changed(service: Service, job_id: str, change: Callable[[Connection, str], None]) -> Job:
    with service.database.write() as connection:
        indexing.locked(connection, find(connection, job_id).collection_id)
        change(connection, job_id)
        return find(connection, job_id)
