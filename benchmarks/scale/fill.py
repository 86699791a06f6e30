"""Makes a data folder for each size: real pictures, among synthetic filler. It resumes where it was stopped.

python -m benchmarks.scale.fill SETS FOLDER [--sizes 10000 100000 1000000]

SETS holds `caltech`, `logos`, `copies` and `clutter`. A million images take about 22 GB.
"""

import argparse
import resource
import shutil
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.scale.filler import Filler
from regionseek.services import catalogue, saving
from regionseek.services.evaluation.examples import read_examples
from regionseek.services.service import Service, open_service
from regionseek.settings import Settings
from regionseek.storage import collections, generations, images
from regionseek.storage.packing import pack_signatures, unpack_signatures
from tests.harness import Collection, Server

NAME = "scale"
SOURCES, PLANTED = ("caltech", "logos"), ("copies", "clutter")
BATCH = 4096
SHELVES = 100


def name_of(path: Path) -> str:
    return "-".join(path.parts[-3:])


def upload(collection: Collection, *folders: Path) -> None:
    paths = sorted(
        {each.path for folder in folders for each in read_examples(folder) if each.role != "query"}
    )
    for first in range(0, len(paths), 200):
        collection.send({name_of(path): path.read_bytes() for path in paths[first : first + 200]})
    while collection.summary()["state"] != "ready":
        time.sleep(1)


def seed(sets: Path, data: Path) -> None:
    """The encoders see only the filler's sources. Each planted set is also a collection by itself."""
    with Server(data, profile="standard") as server:
        upload(Collection(server, NAME), *(sets / each for each in SOURCES))
        with open_service(Settings(data=data)) as service, service.database.write() as connection:
            # A refit would encode the filler from the pictures that back it, and so make it duplicates.
            collections.assign(connection, catalogue.lock(connection, NAME), fitted_images=10**12)
        upload(Collection(server, NAME), *(sets / each for each in PLANTED))
        for each in PLANTED:
            upload(Collection(server, each), sets / each)


def fill(service: Service, size: int) -> None:
    with service.database.read() as connection:
        collection = catalogue.find(connection, NAME)
        real = images.after_key(connection, collection.id, 0, BATCH)
        hosts = [image for image in real if image.name.startswith(SOURCES)]
        packed = generations.signatures_by_key(connection, collection.generation_id, [i.key for i in hosts])
    filler = Filler([unpack_signatures(packed[image.key]) for image in hosts])
    while (first := collection.images) < size:
        places, signatures = filler.batch(seed=first, count=min(BATCH, size - first))
        with service.database.write() as connection:
            collection = catalogue.lock(connection, NAME)
            added = [
                replace(
                    hosts[place],
                    key=key,
                    id=f"filler-{key:08}",
                    name="filler",
                    metadata={"shelf": key % SHELVES},
                )
                for key, place in enumerate(places.tolist(), collection.last_change + 1)
            ]
            images.add(connection, added)
            rows = {image.key: pack_signatures(each) for image, each in zip(added, signatures, strict=True)}
            generations.add_signatures(connection, collection.generation_id, rows)
            collections.count(connection, collection, images=len(added), last_change=len(added))
            collection = catalogue.find(connection, NAME)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    options = parser.parse_args()
    if not (options.folder / "seeded").exists():
        options.folder.mkdir(parents=True, exist_ok=True)
        seed(options.sets, options.folder / "seeding")
        (options.folder / "seeding").rename(options.folder / "seeded")
    for size in options.sizes:
        if not (data := options.folder / str(size)).exists():
            shutil.copytree(options.folder / "seeded", data)
        with open_service(Settings(data=data)) as service:
            started, spent = time.monotonic(), time.process_time()
            fill(service, size)
            filled, halfway = time.monotonic(), time.process_time()
            while saving.save_next_part(service):
                pass
        print(
            f"{size:,}: rows in {filled - started:.0f} s ({halfway - spent:.0f} of CPU), "
            f"parts in {time.monotonic() - filled:.0f} s ({time.process_time() - halfway:.0f} of CPU), "
            f"at most {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    main()
