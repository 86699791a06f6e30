"""Cheap SIGKILLs. Each victim is a fork of this process, which has every library loaded.

It runs the real use cases and the worker's real duties in threads, with no HTTP and no decoding children.
It tells its parent what it begins and ends, and the parent kills it at a random moment of one activity.
"""

import itertools
import json
import multiprocessing
import os
import random
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial

from benchmarks.ledger import COLLECTION, PICTURES, Ledger, Write, picture, promised
from regionseek.errors import Unavailable
from regionseek.profiles.profile import load_profile
from regionseek.services import catalogue, deleting, gallery, upkeep
from regionseek.services.batches import Crew
from regionseek.services.care.backup import back_up
from regionseek.services.care.check import check
from regionseek.services.care.restore import BadBackup, restore
from regionseek.services.describing import describer, regions_of
from regionseek.services.generation import Generation
from regionseek.services.refitting import refit_next
from regionseek.services.service import Service, open_service
from regionseek.services.snapshot import Snapshot
from regionseek.services.working import work_on_queue
from regionseek.settings import Settings
from regionseek.storage import collections, queue
from regionseek.storage.database import Database, open_database
from regionseek.worker.loops import Loop
from tests import direct
from tests.harness import PATIENCE_SECONDS

ACTIVITIES = ("ingest", "index", "refit", "delete", "backup")
"""`ingest` is the request, and `index` is the worker's turn at its items."""
REST_SECONDS = 0.05
FORK = multiprocessing.get_context("fork")


@dataclass(frozen=True)
class Victim:
    service: Service
    pipe: int
    rng: random.Random

    @contextmanager
    def doing(self, activity: str, seeds: dict | None = None) -> Iterator[None]:
        def tell(event: str) -> None:
            os.write(self.pipe, json.dumps([event, activity, seeds, time.monotonic()]).encode() + b"\n")

        tell("began")
        try:
            yield
        except Exception as error:
            tell(repr(error)[:1000])
            raise
        tell("ended")

    def write(self) -> None:
        write = Write.drawn(self.rng)
        with self.doing(write.kind, write.seeds):
            apply(self.service, write)

    def duty(self, activity: str, due: Callable, work: Callable) -> None:
        with self.service.database.read() as connection:
            if not due(connection):
                return
        with self.doing(activity):
            work(self.service, Crew(describer(self.service.settings), map))

    def back_up(self) -> None:
        # On a busy machine it may outlast this run's short leases, and then it must leave nothing.
        with self.doing("backup"), suppress(Unavailable):
            back_up(self.service, self.service.settings.data.with_name("backups") / str(time.time_ns()))


def apply(service: Service, write: Write) -> None:
    if write.kind == "delete":
        deleting.delete_many(service, COLLECTION, list(write.seeds), dry_run=False)
    elif write.kind == "put":
        [(image_id, seed)] = write.seeds.items()
        gallery.put(service, COLLECTION, image_id, picture(seed), None, None)
    else:
        direct.queue(service, COLLECTION, {each: picture(seed) for each, seed in write.seeds.items()})


def live(settings: Settings, pipe: int, seed: int, aim: str) -> None:
    with direct.direct(settings) as site:
        service = site.service
        victim = Victim(service, pipe, random.Random(seed))
        duties = [
            victim.write,
            partial(victim.duty, "index", partial(queue.next_job, newest=False), work_on_queue),
            partial(upkeep.sweep_blobs, service),
            partial(upkeep.sweep_generations, service),
            *[partial(victim.duty, "refit", collections.next_to_refit, refit_next)] * (aim == "refit"),
            *[victim.back_up] * (aim == "backup"),
        ]
        if aim == "refit":
            catalogue.refit(service, COLLECTION, None)
        for duty in duties:
            Loop([duty], REST_SECONDS).start()
        time.sleep(PATIENCE_SECONDS)


@dataclass
class Killer:
    settings: Settings
    ledger: Ledger
    rng: random.Random
    seconds: dict[str, float] = field(default_factory=lambda: dict.fromkeys(ACTIVITIES, 0.1))
    """How long each activity is thought to take."""
    tally: Counter = field(default_factory=Counter)

    def run(self, kills: int, seconds: float) -> Counter:
        """Until this many kills have landed within the activity that they were aimed at, or time is up."""
        self._warm_up()
        deadline = time.monotonic() + seconds
        while sum(self.tally[each] for each in ACTIVITIES) < kills and time.monotonic() < deadline:
            self._kill(aim := min(ACTIVITIES, key=self.tally.__getitem__))
            with closing(Database(self.settings.database)) as database:
                self.ledger.reconcile(promised(database))
            if aim == "backup":
                with ProcessPoolExecutor(1, FORK) as process:
                    self.tally += process.submit(examined_backups, self.settings).result()
            print(dict(self.tally), end="\r", file=sys.stderr)
        return self.tally

    def _warm_up(self) -> None:
        """Loads what is loaded on first use. Not the store, whose threads would not survive a fork."""
        profile, describe = load_profile(self.settings.profile), describer(self.settings)
        extractors = list(profile.extractors.values())
        bags = [regions_of(profile, describe(picture(seed), 0, extractors)) for seed in range(PICTURES)]
        generation = Generation.fit(profile, lambda extractor: [bag[extractor] for bag in bags])
        Snapshot.of(generation).extended(range(PICTURES), generation.encode(bags))
        self.settings.data.mkdir()
        with open_database(self.settings.database) as database, database.write() as connection:
            collections.create(connection, COLLECTION, profile.model_dump_json())

    def _kill(self, aim: str) -> None:
        reading, writing = os.pipe()
        arguments = self.settings, writing, self.rng.getrandbits(32), aim
        victim = FORK.Process(target=live, args=arguments)
        victim.start()
        os.close(writing)
        with os.fdopen(reading) as pipe:
            events, turn = [], self.rng.choice([1, 1, 2])
            while sum(event[:2] == ["began", aim] for event in events) < turn:
                events.append(json.loads(pipe.readline()))
            time.sleep(self.rng.uniform(0, self.seconds[aim]))
            victim.kill()
            victim.join()
            under_way = self._replay(itertools.chain(events, map(json.loads, pipe)))
        self.tally[aim if aim in under_way else "between"] += 1
        # A kill that came in time says only that the activity takes longer, so the guess creeps up.
        self.seconds[aim] *= 1.1

    def _replay(self, events: Iterator[list]) -> set[str]:
        began = {}
        for event, activity, seeds, moment in events:
            assert event in ("began", "ended"), f"{activity}: {event}"
            if seeds:
                self.ledger.note(Write(activity, seeds), acknowledged=event == "ended")
            if event == "began":
                began[activity] = moment
            else:
                self.seconds[activity] = moment - began.pop(activity)
        return set(began)


def examined_backups(settings: Settings) -> Counter:
    """Each is refused as unfinished, or else restores to a sound service."""
    backups, tally = settings.data.with_name("backups"), Counter()
    for folder in sorted(backups.glob("*")):
        restored = settings.model_copy(update={"data": folder.with_suffix(".restored"), "database_url": None})
        try:
            assert not restore(restored, folder).lost
            with open_service(restored) as service:
                assert not check(service).faults
            tally["backups restored"] += 1
        except BadBackup as refusal:
            assert "never finished" in str(refusal), refusal
            tally["backups refused"] += 1
    shutil.rmtree(backups, ignore_errors=True)
    return tally
