"""What the use cases work with, built and connected in one place."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial

from regionseek.sandbox import Sandbox
from regionseek.services.shelf import Shelf
from regionseek.settings import Settings, cores
from regionseek.storage.database import Database
from regionseek.storage.store import Store
from regionseek.values import Picture
from regionseek.vision.decode import decode
from regionseek.vision.models.library import Models


@dataclass(frozen=True)
class Service:
    settings: Settings
    database: Database
    store: Store
    shelf: Shelf
    models: Models
    decode: Sandbox[..., Picture]
    """`vision.decode.decode` in child processes, for the pictures that a request waits for."""
    threads: Executor
    """For the parts of one request that can run side by side."""


@contextmanager
def open_service(settings: Settings) -> Iterator[Service]:
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    store = Store(settings.data)
    decoder = partial(partial, decode, max_pixels=settings.max_pixels)
    with (
        closing(Database(settings.database)) as database,
        closing(Sandbox(decoder, settings.describers, settings.picture_seconds)) as decoders,
        ThreadPoolExecutor(2 * cores()) as threads,
    ):
        database.migrate()
        yield Service(
            settings, database, store, Shelf(store), Models(settings.models, cores()), decoders, threads
        )
