"""Clients that search, add and delete on a real server: no reply may be a fault, and memory must level off.

python -m benchmarks.soak [--minutes 10] [--clients 32] [--think 1.5]
"""

import argparse
import itertools
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.processes import core_seconds, family, megabytes
from regionseek.services.care.check import check
from regionseek.services.care.folders import existing
from regionseek.settings import Settings
from tests.harness import Collection, Server, ok
from tests.pictures import jpeg, jpegs

OWN_IMAGES = 10
"""What each client keeps, so that the collection churns and does not grow."""
STRETCHES = 10
MOST_GROWTH = 1.05
"""Of memory, from the middle of the run to its end."""


def client(collection: Collection, number: int, think: float, until: float) -> Counter:
    rng, replies = random.Random(number), Counter()
    seeds, own, deleted = itertools.count(1_000_000 * (number + 1)), [], set()
    while time.monotonic() < until:
        time.sleep(rng.expovariate(1 / think))
        if rng.random() < 0.6 and own:
            seed = rng.choice(own)
            by_id = {"image_id": str(seed)} if seed % 2 else None
            query = by_id or {"image": jpeg(seed, quality=60)}
            kind, reply = "search", collection.ask(**query, **rng.choice([{}, {}, {"box": "20,20,100,80"}]))
            found = {hit["id"] for hit in reply.json()["results"]} if reply.is_success else set()
            assert not found & deleted, f"deleted, and found again: {found & deleted}"
        elif len(own) > OWN_IMAGES:
            seed = own.pop(rng.randrange(len(own)))
            kind, reply = "delete", collection.delete(str(seed))
            deleted |= {str(seed)} if reply.is_success else set()
        elif (seed := next(seeds)) % 2:
            kind, reply = "put", collection.put(str(seed), jpeg(seed))
            own += [seed] * reply.is_success
        else:
            kind, reply = "ingest", collection.post(jpegs([seed]), manifest=f"file,id\n{seed}.jpg,{seed}")
            own += [seed] * reply.is_success
        replies[kind, reply.status_code] += 1
    return replies


def soak(server: Server, clients: int, think: float, seconds: float) -> tuple[Counter, list[float]]:
    """The replies by kind and status, and the median memory in each stretch of the run."""
    collection, memory = Collection(server), []
    collection.ingest(jpegs(range(200)))
    started, spent = time.monotonic(), core_seconds(server)
    with ThreadPoolExecutor(clients) as threads:
        runs = [threads.submit(client, collection, n, think, started + seconds) for n in range(clients)]
        for stretch in range(1, STRETCHES + 1):
            samples = []
            while time.monotonic() < started + seconds * stretch / STRETCHES:
                samples.append(sum(megabytes(server).values()))
                time.sleep(1)
            memory.append(median(samples))
            files = sum(len(list(Path(f"/proc/{pid}/fd").iterdir())) for pid in family(server))
            images = ok(server.http.get(collection.url))["images"]
            print(f"{stretch:2}: {memory[-1]:5.0f} MB, {files} descriptors, {images} images")
    server.settle(collection)
    print(
        f"{core_seconds(server) - spent:.0f} core-seconds, {server.log.read_text().count('Refitted')} refits"
    )
    return sum((run.result() for run in runs), Counter()), memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--think", type=float, default=1.5, help="a client's mean pause, in seconds")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Server(Path(folder) / "data", lease_seconds=10) as server:
        replies, memory = soak(server, options.clients, options.think, 60 * options.minutes)
        with existing(Settings(data=server.data)) as service:
            faults = check(service).faults
        log = server.log.read_text()
    for (kind, status), count in sorted(replies.items()):
        print(f"{kind:7} {status} {count:7,}")
    assert all(status < 300 or status == 503 for _, status in replies), "a request failed"
    assert "Traceback" not in log, log[log.find("Traceback") :][:4000]
    assert not faults, faults
    assert memory[-1] <= MOST_GROWTH * memory[STRETCHES // 2], "memory still grows"


if __name__ == "__main__":
    main()
