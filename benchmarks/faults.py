"""Kills, a full disk, a database crash and damaged indexes, all under writes. It needs Linux and root.

python -m benchmarks.faults [--kills 200] [--postgres /usr/lib/postgresql/15/bin]
"""

import argparse
import hashlib
import os
import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.crashes import Killer
from benchmarks.ledger import COLLECTION, Ledger, Write, picture
from benchmarks.processes import Cluster, cluster, family, small_disk
from regionseek.services.care.check import check
from regionseek.services.care.folders import existing
from regionseek.settings import Settings
from tests.harness import Collection, Server, eventually, ok

SERVER_KILLS = 3
CHILD_KILLS = 5
HARMS = {"cut short": lambda data: data[: len(data) // 2], "zeroed": lambda data: bytes(len(data))}


@dataclass
class Trial:
    """One data folder and database, under a real `regionseek serve`."""

    data: Path
    database_url: str | None
    rng: random.Random
    ledger: Ledger = field(default_factory=Ledger)

    @contextmanager
    def served(self, *options: str) -> Iterator[Collection]:
        """It ends with a SIGKILL to all its processes. It keeps no room free, so a disk can fill."""
        with Server(
            self.data, *options, database_url=self.database_url, describers=1, min_free_bytes="0"
        ) as server:
            yield Collection(server, COLLECTION)

    @contextmanager
    def writing(self, collection: Collection) -> Iterator[Counter]:
        """Gives the statuses of the replies so far, with 0 for no reply."""
        statuses, done = Counter(), threading.Event()

        def write() -> None:
            while not done.wait(0.05):
                write, status = Write.drawn(self.rng), 0
                with suppress(httpx.TransportError):
                    status = write.send(collection)
                self.ledger.note(write, acknowledged=200 <= status < 300)
                statuses[status] += 1

        with ThreadPoolExecutor(1) as thread:
            writer = thread.submit(write)
            try:
                await_more(statuses, 202, 3)
                yield statuses
            finally:
                done.set()
            writer.result()
        assert statuses.keys() <= {0, 200, 201, 202, 503, 507}, statuses

    def verify(self, collection: Collection) -> None:
        """Every job ends, and listing, files and search all show what the ledger has."""
        collection.site.settle(collection)
        files = {
            each: collection.http.get(f"{collection.url}/images/{each}/file")
            for each in ids(collection.images())
        }
        self.ledger.reconcile(
            {each: hashlib.sha256(file.content).hexdigest() for each, file in files.items()}
        )
        assert ids(collection.search(picture(0), limit=1000)) == set(files)
        for image_id in files:
            assert image_id in ids(collection.search(image_id=image_id, match="copy"))
        jobs = ok(collection.http.get(f"{collection.url}/jobs", params={"limit": 10_000}))["jobs"]
        assert {(job["state"], job["failed"]) for job in jobs} == {("done", 0)}, jobs
        with existing(Settings(data=self.data, database_url=self.database_url)) as service:
            assert not (faults := check(service).faults), faults


def ids(images: list[dict]) -> set[str]:
    return {image["id"] for image in images}


def await_more(statuses: Counter, status: int, more: int) -> None:
    enough = statuses[status] + more
    eventually(lambda: statuses[status] >= enough)


def kill_servers(trial: Trial) -> None:
    for _ in range(SERVER_KILLS):
        with trial.served() as collection:
            trial.verify(collection)
            with trial.writing(collection):
                time.sleep(trial.rng.uniform(0, 2))
                os.killpg(collection.site.process.pid, signal.SIGKILL)


def kill_children(trial: Trial, collection: Collection) -> Counter:
    with trial.writing(collection) as statuses:
        for _ in range(CHILD_KILLS):
            server = collection.site
            children = [
                pid for pid in family(server) if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()
            ]
            os.kill(trial.rng.choice(children), signal.SIGKILL)
            await_more(statuses, 202, 5)
    return statuses


def crash_database(trial: Trial, collection: Collection, database: Cluster) -> Counter:
    with trial.writing(collection) as statuses:
        database.crash()
        await_more(statuses, 503, 20)
        assert collection.http.get("/ready").status_code == 503
        database.start()
        await_more(statuses, 202, 3)
    return statuses


def fill_disk(trial: Trial) -> Counter:
    with trial.served() as collection:
        ok(collection.http.post("/collections", json={"name": COLLECTION}))
        with trial.writing(collection) as statuses:
            await_more(statuses, 202, 10)
            ballast, deadline = trial.data / "ballast", time.monotonic() + 10
            while time.monotonic() < deadline:
                with suppress(OSError), ballast.open("ab", buffering=0) as file:
                    while file.write(bytes(1 << 16)):
                        pass
                assert collection.search(picture(0))
                time.sleep(0.2)
            assert statuses[507], statuses
            ballast.unlink()
            await_more(statuses, 202, 3)
        trial.verify(collection)
    return statuses


def harm_indexes(trial: Trial, ranking: list[tuple]) -> None:
    for name, harm in HARMS.items():
        for path in (trial.data / "indexes").iterdir():
            path.write_bytes(harm(path.read_bytes()))
        with trial.served("--no-worker") as collection:
            assert ranked(collection) == ranking
            assert "Rebuilt" in collection.site.log.read_text()
            trial.verify(collection)
        print(f"index {name}: rebuilt, same ranking")


def ranked(collection: Collection) -> list[tuple]:
    return [(hit["id"], round(hit["score"] or 0, 4)) for hit in collection.search(picture(0), limit=1000)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=60, help="the most to spend on those kills")
    parser.add_argument("--postgres", type=Path, help="the folder of its programs; SQLite without it")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with (
        TemporaryDirectory() as folder,
        cluster(options.postgres) if options.postgres else nullcontext() as own,
    ):
        trial = Trial(Path(folder) / "data", own and own.new_database("kills"), random.Random(options.seed))
        settings = Settings(
            data=trial.data, database_url=trial.database_url, profile="classic", lease_seconds=0.5
        )
        tally = Killer(settings, trial.ledger, trial.rng).run(options.kills, 60 * options.minutes)
        print("kills of forks:", dict(tally))
        kill_servers(trial)
        print("kills of the whole server:", SERVER_KILLS)
        with trial.served() as collection:
            trial.verify(collection)
            print(f"{CHILD_KILLS} kills of its children, replies:", dict(kill_children(trial, collection)))
            if own:
                trial.verify(collection)
                print("database crash, replies:", dict(crash_database(trial, collection, own)))
            trial.verify(collection)
            ranking = ranked(collection)
        harm_indexes(trial, ranking)
        print("acknowledged writes, none lost:", trial.ledger.acknowledged)
        with small_disk(48) as disk:
            (data := Path(folder) / "cramped").symlink_to(disk)
            print(
                "full disk, replies:",
                dict(fill_disk(Trial(data, own and own.new_database("full"), trial.rng))),
            )


if __name__ == "__main__":
    main()
