"""What the use cases work with, built and connected in one place."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from regionseek.errors import Conflict
from regionseek.sandbox import Sandbox
from regionseek.services.capacity import Turnstile
from regionseek.services.masks import Masks
from regionseek.services.metrics import Metrics
from regionseek.services.pairing import open_store
from regionseek.services.shelf import Shelf, tended
from regionseek.services.slots import Slots
from regionseek.settings import Settings, cores
from regionseek.storage.database import Database, open_database
from regionseek.storage.milvus import Milvus, open_milvus
from regionseek.storage.store import Store
from regionseek.values import Picture
from regionseek.vision.decode import decode
from regionseek.vision.models.library import Models

# Each search holds a connection to the database.
MOST_TURNS = 16
KEPT_LESSONS = 16
# A restore keeps the backup's rows in this file of the data folder, until it has finished.
UNRESTORED = "unrestored.db"


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    store: Store
    milvus: Milvus | None
    shelf: Shelf
    masks: Masks
    models: Models
    decode: Sandbox[..., Picture]
    """`vision.decode.decode` in child processes, for the pictures that a request waits for."""
    threads: Executor
    """For the parts of one request that can run side by side."""
    turnstile: Turnstile
    metrics: Metrics
    lessons: Slots[Any]
    """What `/classify` has sampled and trained."""


@contextmanager
def open_service(settings: Settings) -> Iterator[Service]:
    if (settings.data / UNRESTORED).exists():
        raise Conflict(f"A restore into {settings.data} has not finished. Run it again.")
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    decoder = partial(partial, decode, max_pixels=settings.max_pixels)
    with (
        open_database(settings.database) as database,
        closing(Sandbox(decoder, settings.describers, settings.picture_seconds)) as decoders,
        ThreadPoolExecutor(2 * cores()) as threads,
        open_milvus(settings, str((store := open_store(settings, database)).owner)) as milvus,
        tended(Shelf(store, milvus), database) as shelf,
    ):
        yield Service(
            settings=settings,
            database=database,
            store=store,
            milvus=milvus,
            shelf=shelf,
            masks=Masks(),
            models=Models(settings.models, cores()),
            decode=decoders,
            threads=threads,
            turnstile=Turnstile(min(cores(), MOST_TURNS) + 1, settings.max_waiting),
            metrics=Metrics(database),
            lessons=Slots(KEPT_LESSONS),
        )
