"""Memory with many small collections, each of which is searched.

python -m benchmarks.scale.many PHOTOS [--collections 2000] [--images 20] [--profile standard]

They draw on the first 200 photos in the folder, so that each is described once. Each has its own encoders.
"""

import argparse
import random
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.processes import peak_memory
from tests.harness import Collection, Server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--collections", type=int, default=2000)
    parser.add_argument("--images", type=int, default=20)
    parser.add_argument("--profile", default="standard")
    options, rng = parser.parse_args(), random.Random(0)
    photos = [(path.name, path.read_bytes()) for path in sorted(options.photos.rglob("*.jpg"))[:200]]
    with (
        TemporaryDirectory() as folder,
        Server(Path(folder) / "data", profile=options.profile, lease_seconds=10) as server,
        peak_memory(server) as peak,
    ):
        (first := Collection(server)).ingest(photos)
        first.search(photos[0][1] + b"\0")
        with_models, small = peak(), [Collection(server) for _ in range(options.collections)]
        for collection in small:
            collection.send(rng.sample(photos, options.images))
        for collection in small:
            while collection.summary()["state"] != "ready":
                time.sleep(1)
        seconds = []
        for collection in small:
            image_id, started = collection.images(limit=1)[0]["id"], time.perf_counter()
            assert len(collection.search(image_id=image_id, limit=options.images)) == options.images
            seconds.append(time.perf_counter() - started)
        disk = sum(path.stat().st_size for path in server.data.rglob("*") if path.is_file())
        print(f"PSS with the models and one collection: {with_models:.0f} MB; at most {peak():.0f} MB")
        print(f"disk: {disk / 1e6:.0f} MB; a first search by id: {1000 * median(seconds):.0f} ms")


if __name__ == "__main__":
    main()
