"""One turn at the queue: lease a batch of items, work on it, and commit under the lease."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from regionseek.errors import NotFound, Problem, Unavailable
from regionseek.services import duplicates, fetching, indexing, originals
from regionseek.services.batches import Batch, Crew
from regionseek.services.capacity import require_room
from regionseek.services.holding import Holding
from regionseek.services.leases import renewing
from regionseek.services.originals import Original
from regionseek.services.placing import Plan
from regionseek.services.service import Service
from regionseek.settings import Settings
from regionseek.storage import jobs, queue
from regionseek.storage.items import Item
from regionseek.storage.pictures import Content
from regionseek.storage.queue import Lease

ITEMS_A_DESCRIBER = 8
READS_AT_ONCE = 4
RETRY_SECONDS = 15


def work_on_queue(service: Service, crew: Crew, newest: bool = False) -> bool:
    """Works on the oldest job, or on the newest. False if there was nothing to do."""
    with service.database.read() as connection:
        if not (job_id := queue.next_job(connection, newest)):
            return False
    most = ITEMS_A_DESCRIBER * service.settings.describers
    with service.database.write() as connection:
        lease = queue.lease(connection, job_id, secrets.token_hex(16), service.settings.lease_seconds, most)
    if not lease:
        return True
    work = partial(_index, crew=crew) if lease.kind == "ingest" else duplicates.examine
    try:
        # A deleted collection takes its items with it.
        with suppress(NotFound), renewing(service, lambda connection, s: queue.renew(connection, lease, s)):
            require_room(service.settings)
            work(service, lease)
    except Unavailable as problem:
        with service.database.write() as connection:
            queue.postpone(connection, lease, RETRY_SECONDS, str(problem))
        raise
    return True


def _index(service: Service, lease: Lease, crew: Crew) -> None:
    with Holding(service) as holding:
        read = _read(service.settings, lease, holding)
        sound = [each for each in read.values() if isinstance(each, Original)]
        batch = Batch(service, crew, {each.content: each.location for each in sound})
        with indexing.writing(service, lease.collection_id, batch.describe) as writer:
            plan, ended = Plan(writer), {}
            for key in sorted(queue.still_held(writer.connection, lease)):
                found = read[key]
                found = batch.failed.get(found.content, found) if isinstance(found, Original) else found
                item = lease.items[key]
                ended[key] = plan.place(item, found) if isinstance(found, Original) else item.failed(found)
            writer.add(list(plan.entries.values()), list(plan.removed.values()))
            jobs.extend(writer.connection, lease.collection_id, lease.job_id, plan.later_pages)
            queue.settle(writer.connection, lease.job_id, ended)


def _read(settings: Settings, lease: Lease, holding: Holding) -> dict[int, Original | Problem]:
    """Downloads the items that are URLs, and hashes those that are files in place."""
    lock = threading.Lock()

    def read(item: Item) -> Original | Problem:
        if item.sha256:
            return Original(Content(item.sha256, item.page), item.location, item.stamp)
        location, stamp = str(item.location), None
        try:
            if location.startswith("file:"):
                data, stamp = originals.read_in_place(settings, location)
            else:
                data = fetching.download(settings, location)
        except Unavailable:
            raise
        except Problem as problem:
            return problem
        with lock:
            return Original(Content(holding.put(data, copy=not stamp)), location if stamp else None, stamp)

    with ThreadPoolExecutor(READS_AT_ONCE) as threads:
        spread = map if all(item.sha256 for item in lease.items.values()) else threads.map
        found = dict(zip(lease.items, spread(read, lease.items.values()), strict=True))
    holding.flush()
    return found
