"""Restarts a server on each folder that `fill` made, and measures it over HTTP.

python -m benchmarks.scale.measure SETS FOLDER [--sizes 10000 100000 1000000] [--queries 100]

Each query also goes to its planted set's own collection, in turn, so the ratios hold on a busy machine.
"""

import argparse
import io
import json
import os
import random
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.processes import peak_memory
from benchmarks.scale.calls import calls
from benchmarks.scale.fill import NAME, PLANTED, name_of
from regionseek.ranking.metrics import average_precision
from regionseek.services.evaluation.examples import Example, read_examples
from tests.harness import Collection, Server

HITS = 100
ADDED = 100


def afresh(path: Path, quality: int) -> bytes:
    """Other bytes, so that the picture is described again."""
    Image.open(path).convert("RGB").save(data := io.BytesIO(), "JPEG", quality=quality)
    return data.getvalue()


def timed(collection: Collection, query: Example, image: bytes, **fields: object) -> tuple[float, list[str]]:
    box = {"box": ",".join(map(str, vars(query.box).values()))} if query.box else {}
    started = time.perf_counter()
    hits = collection.search(image, **box, **fields)
    return time.perf_counter() - started, [hit["name"] for hit in hits]


def searches(server: Server, folder: Path, most: int) -> dict[str, object]:
    examples, large, alone = read_examples(folder), Collection(server, NAME), Collection(server, folder.name)
    queries = [each for each in examples if each.role != "index"]
    seconds, precisions = defaultdict(list), defaultdict(list)
    for query in random.Random(0).sample(queries, min(most, len(queries))):
        image, own = afresh(query.path, 95), name_of(query.path)
        relevant = {name_of(e.path) for e in examples if e.label == query.label and e.role != "query"} - {own}
        for name, collection in ("large", large), ("alone", alone):
            seconds[name].append(timed(collection, query, image)[0])
            hits = [hit in relevant for hit in timed(collection, query, image, limit=HITS)[1] if hit != own]
            precisions[name].append(average_precision(np.array(hits), len(relevant)))
        seconds["filtered"].append(timed(large, query, image, filter='{"shelf": 7}')[0])
    return {
        "ms, median and p95": {
            name: np.rint(1000 * np.percentile(each, [50, 95])).tolist() for name, each in seconds.items()
        },
        "map": {name: round(float(np.mean(each)), 3) for name, each in precisions.items()},
    }


def writes(server: Server, paths: list[Path]) -> dict[str, object]:
    """Real photos are added, and then deleted again."""
    collection = Collection(server, NAME)
    files = {
        f"added-{number}.jpg": afresh(path, random.randrange(60, 90)) + os.urandom(8)
        for number, path in enumerate(paths)
    }
    started = time.perf_counter()
    job = collection.ingest(files)
    seconds = time.perf_counter() - started
    return {"added a second": round(job["indexed"] / seconds, 1), "calls, ms": calls(collection, job)}


def evict(data: Path) -> None:
    """From the page cache, as after a reboot."""
    for path in [*data.glob("*.db"), *data.glob("indexes/*")]:
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measured(sets: Path, data: Path, most: int) -> dict[str, object]:
    photos = [each.path for each in read_examples(sets / PLANTED[0])][:ADDED]
    figures: dict[str, object] = {
        "database GB": round((data / "regionseek.db").stat().st_size / 1e9, 2),
        "index GB": round(sum(path.stat().st_size for path in data.glob("indexes/*")) / 1e9, 2),
    }
    evict(data)
    started = time.monotonic()
    with Server(data, profile="standard", lease_seconds=10) as server, peak_memory(server) as peak:
        Collection(server, NAME).search(afresh(photos[0], 90))
        figures["restart s"] = round(time.monotonic() - started, 1)
        for name in PLANTED:
            print(name, json.dumps(searches(server, sets / name, most)), flush=True)
        figures |= writes(server, photos)
        return figures | {"peak PSS GB": round(peak() * 2**20 / 1e9, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--queries", type=int, default=100, help="of each planted set")
    options = parser.parse_args()
    for size in options.sizes:
        print(
            f"{size:,}",
            json.dumps(measured(options.sets, options.folder / str(size), options.queries)),
            flush=True,
        )


if __name__ == "__main__":
    main()
