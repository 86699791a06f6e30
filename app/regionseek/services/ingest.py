"""Accepting uploads: originals to the store, an item for each file to the queue."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import IO

from regionseek.clutter import is_clutter
from regionseek.errors import NotFound, TooLarge
from regionseek.services import archives, catalogue, indexing, names
from regionseek.services.archives import BadArchive, File
from regionseek.services.holding import Holding
from regionseek.services.manifest import Manifest
from regionseek.services.service import Service
from regionseek.settings import Settings
from regionseek.storage import jobs
from regionseek.storage.jobs import Item, Job
from regionseek.storage.queue import ItemState, Outcome
from regionseek.vision.formats import SUFFIXES, is_picture

NOT_A_PICTURE = Outcome("skipped", "not_a_picture", "This file is not a picture, or is a system's own.")


class UnknownJob(NotFound):
    code = "unknown_job"


def ingest(service: Service, collection: str, files: Iterable[File], manifest: Manifest) -> Job:
    """Once it returns, the job survives a crash. If it raises, nothing was queued."""
    names.collection_name(collection)
    with Holding(service) as holding:
        intake = Intake(service.settings, holding)
        items = manifest.applied([item for file in files for item in intake.items(file)])
        holding.flush()
        with service.database.write() as connection:
            locked = indexing.locked(connection, catalogue.find_or_create(service, connection, collection).id)
            job_id = jobs.create(connection, locked.id, items)
    return job(service, job_id)


def job(service: Service, job_id: str) -> Job:
    with service.database.read() as connection:
        if job_id.isalnum() and (found := jobs.find(connection, job_id)):
            return found
    raise UnknownJob(
        f"There is no job {job_id[:80]!r}. A job is kept for 30 days, or until its collection goes."
    )


def job_items(
    service: Service, job_id: str, state: ItemState | None, after: int, most: int
) -> dict[int, Item]:
    job(service, job_id)
    with service.database.read() as connection:
        return jobs.items_after(connection, job_id, state, after, most)


@dataclass
class Intake:
    """Turns one request's files into items, and keeps count against its limits."""

    settings: Settings
    holding: Holding
    files: int = 0
    size: int = 0

    def items(self, file: File) -> Iterator[Item]:
        with file.open() as stream:
            head = stream.read(archives.HEAD_BYTES)
            if is_picture(head) or not archives.is_archive(head):
                yield self._item(file, head, stream)
                return
            stream.seek(0)
            try:
                for member in archives.members(stream, head):
                    yield self._member(member)
            except archives.DAMAGE as error:
                yield self._ended(file, _damaged(error))

    def _member(self, file: File) -> Item:
        if is_clutter(file.name):
            return self._ended(file, NOT_A_PICTURE)
        try:
            with file.open() as stream:
                head = stream.read(archives.HEAD_BYTES)
                if is_picture(head) or PurePosixPath(file.name).suffix.lower() in SUFFIXES:
                    return self._item(file, head, stream)
        except BadArchive as problem:
            return self._ended(file, Outcome.failure(problem))
        except archives.DAMAGE as error:
            return self._ended(file, _damaged(error))
        if file.name.lower().endswith((".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")):
            nested = BadArchive("An archive inside an archive is not opened. Send it by itself.")
            return self._ended(file, Outcome.failure(nested))
        return self._ended(file, NOT_A_PICTURE)

    def _item(self, file: File, head: bytes, rest: IO[bytes]) -> Item:
        try:
            self.settings.enforce("max_file_bytes", file.size, "The file's size in bytes")
        except TooLarge as problem:
            return self._ended(file, Outcome.failure(problem))
        data = head + rest.read(file.size)
        self._count(file)
        name, sha256 = names.file_name(file.name), self.holding.put(data)
        return Item(name, image_id=names.default_image_id(name, sha256), sha256=sha256)

    def _ended(self, file: File, outcome: Outcome) -> Item:
        self._count(file)
        return replace(Item(names.file_name(file.name)), **vars(outcome))

    def _count(self, file: File) -> None:
        self.files += 1
        self.size += file.size
        self.settings.enforce("max_files", self.files, "The number of files")
        self.settings.enforce("max_upload_bytes", self.size, "The upload's unpacked size in bytes")


def _damaged(error: Exception) -> Outcome:
    return Outcome.failure(BadArchive(f"The archive is damaged or cut short: {str(error)[:200]!a}."))
