"""The figures of docs/performance.md, from a service that this starts on an empty folder.

    python -m benchmarks.speed SET [--profile NAME] [--peer URL [--peer-command COMMAND]] [--enlarge] [--load]

SET is labelled as for `regionseek evaluate`. A peer takes our requests to create, describe and delete a
collection, to ingest and to search. Each line printed is JSON, and times are in milliseconds.
"""

import argparse
import json
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.processes import peak_memory
from benchmarks.speed import plain, stages, strain
from benchmarks.speed.caller import Caller, seconds
from benchmarks.speed.peers import peer_at, times
from benchmarks.speed.photos import Photos
from regionseek.profiles.profile import load_profile
from regionseek.settings import cores
from tests.harness import Server

LOADED_IMAGES = 1000


def report(part: str, figures: dict[str, float]) -> None:
    print(json.dumps({part: {name: round(value, 2) for name, value in figures.items()}}), flush=True)


def race(ours: Caller, photos: Photos, args: argparse.Namespace) -> dict[str, float]:
    with peer_at(args.peer, args.peer_command) if args.peer else nullcontext() as peer:
        ingests, searches = times([ours, peer] if peer else [ours], photos, photos.first(args.images))
    figures = {"ingest_per_s": args.images / ingests[:, 0].sum(), "search": 1000 * np.median(searches[:, 0])}
    if peer:
        figures["ingest_speedup"] = ingests[:, 1].sum() / ingests[:, 0].sum()
        figures["search_speedup"] = np.median(searches[:, 1] / searches[:, 0])
    if args.profile == "classic":
        some = photos.first(stages.PHOTOS)
        figures["plain_per_s"] = len(some) / seconds(lambda: list(map(plain.describe, some)))
    return figures


def measure(args: argparse.Namespace, folder: Path) -> None:
    photos, profile = Photos.of(args.set), load_profile(args.profile)
    photos = photos.enlarged(args.images, folder) if args.enlarge else photos
    # The harness has settings of its own for these, and an empty one is the default.
    serve = Server(folder / "data", profile=None, lease_seconds=None, describers=None)
    with serve as server:
        ours = Caller(server.http)
        ours.create(args.profile)
        report("race", whole := race(ours, photos, args))
        report("search", stages.of_a_search(ours, photos))
        if args.load:
            with peak_memory(server, every=1) as megabytes:
                report("p95", strain.under_load(ours, photos, photos.first(LOADED_IMAGES)[args.images :]))
                report("memory", {"peak_megabytes": megabytes()})
                if any(extractor.reads for extractor in profile.extractors.values()):
                    ours.search(text="a red bicycle")
                    report("memory_with_text", {"peak_megabytes": megabytes()})
    started = time.perf_counter()
    with serve as server:
        replace(ours, http=server.http).upload(photos.queries[0])
        report("warm_start", {"first_answer": 1000 * (time.perf_counter() - started)})
    report(
        "ingest",
        stages.of_an_ingest(profile, photos.indexed) | {"all": 1000 * cores() / whole["ingest_per_s"]},
    )
    report("forward_passes", stages.of_forward_passes(profile))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("--profile", default="standard")
    parser.add_argument("--images", type=int, default=200, help="how many are ingested against the clock")
    parser.add_argument("--peer", metavar="URL")
    parser.add_argument("--peer-command", metavar="COMMAND", help="starts the peer at that URL")
    parser.add_argument("--enlarge", action="store_true", help="to 12 megapixels")
    parser.add_argument("--load", action="store_true", help="go on to 1,000 images, searching meanwhile")
    with TemporaryDirectory() as folder:
        measure(parser.parse_args(), Path(folder))


if __name__ == "__main__":
    main()
