"""One turn at the queue: lease a batch of items, describe it, and commit under the lease."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress

from regionseek.errors import NotFound, Problem, Unavailable
from regionseek.services import indexing
from regionseek.services.batches import Batch, Crew
from regionseek.services.indexing import Entry, Writer
from regionseek.services.leases import renewing
from regionseek.services.service import Service
from regionseek.storage import images, queue
from regionseek.storage.pictures import Content
from regionseek.storage.queue import INDEXED, Outcome, Task

ITEMS_A_DESCRIBER = 8
RETRY_SECONDS = 15

DUPLICATE = Outcome("skipped", "already_indexed", "The collection has this file under this name already.")


def work_on_queue(service: Service, crew: Crew) -> bool:
    """False if there was nothing to do."""
    with service.database.read() as connection:
        collection_id = queue.next_collection(connection)
    if collection_id is None:
        return False
    token, most = secrets.token_hex(16), ITEMS_A_DESCRIBER * service.settings.describers
    with service.database.write() as connection:
        tasks = queue.lease(connection, collection_id, token, service.settings.lease_seconds, most)
    keys = [task.key for task in tasks]
    try:
        with renewing(service, lambda connection, seconds: queue.renew(connection, keys, token, seconds)):
            _index(service, crew, collection_id, tasks, token)
    except Unavailable as problem:
        with service.database.write() as connection:
            queue.postpone(connection, collection_id, keys, token, RETRY_SECONDS, str(problem))
        raise
    return bool(tasks)


def _index(service: Service, crew: Crew, collection_id: int, tasks: Sequence[Task], token: str) -> None:
    batch = Batch(service, crew, [Content(task.sha256) for task in tasks])
    # A deleted collection takes its items with it.
    with suppress(NotFound), indexing.writing(service, collection_id, batch.describe) as writer:
        held = queue.still_held(writer.connection, [task.key for task in tasks], token)
        _commit(writer, [task for task in tasks if task.key in held], batch.failed)


def _commit(writer: Writer, tasks: Sequence[Task], failed: Mapping[Content, Problem]) -> None:
    taken = set(images.by_ids(writer.connection, writer.collection.id, {task.image_id for task in tasks}))
    entries, outcomes = [], {}
    for task in tasks:
        content = Content(task.sha256)
        if content in failed:
            outcomes[task.key] = Outcome.failure(failed[content])
        elif task.image_id in taken:
            outcomes[task.key] = DUPLICATE
        else:
            outcomes[task.key] = INDEXED
            taken.add(task.image_id)
            entries.append(Entry(task.image_id, task.name, content, task.metadata))
    writer.add(entries)
    queue.settle(writer.connection, outcomes)
