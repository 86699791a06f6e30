"""Filters and groups against exhaustive search, and how the duplicates job grows with a collection.

    python -m benchmarks.selection http://127.0.0.1:8000 PHOTOS... [--profile NAME] [--exhaustive NAME]

`--exhaustive` names a copy of the profile, in the service's REGIONSEEK_PROFILES, that has `depth = 10000`.
"""

import argparse
import random
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean, median

from benchmarks.speed.caller import seconds
from regionseek.client import Client, Collection, Upload

QUERIES = 50
GROUP_SIZE = 20
SELECTIONS = {
    "none": {},
    "a filter that keeps 1%": {"filter": {"lot": 0}},
    "group_by": {"group_by": "product"},
}


@contextmanager
def filled(client: Client, profile: str, uploads: list[Upload]) -> Iterator[Collection]:
    collection = client.collection(f"selection-{secrets.token_hex(4)}")
    collection.create(profile)
    try:
        collection.ingest(uploads)
        collection.refit()
        collection.wait()
        yield collection
    finally:
        collection.delete()


def first_ten(collection: Collection, image_id: str, options: dict) -> set[str]:
    return {hit.id for hit in collection.search(image_id=image_id, limit=10, **options)}


def time_duplicates(client: Client, collection: Collection, size: int) -> None:
    took = seconds(lambda: client.jobs.wait(collection.find_duplicates().id))
    print(f"duplicates among {size}: {1000 * took / size:.1f} ms an image", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("photos", type=Path, nargs="+", help="folders of JPEGs")
    parser.add_argument("--profile", default="standard")
    parser.add_argument("--exhaustive", default="exhaustive")
    args, shuffler = parser.parse_args(), random.Random(0)
    # Neighbours by name tend to look alike, as one product's pictures do.
    photos = sorted(path for folder in args.photos for path in folder.rglob("*.jpg"))
    uploads = [
        Upload(path, name=f"{n}.jpg", id=str(n), metadata={"lot": n % 100, "product": n // GROUP_SIZE})
        for n, path in enumerate(photos)
    ]
    asked = [str(n) for n in shuffler.sample(range(len(photos)), QUERIES)]
    with Client(args.url) as client:
        with filled(client, args.profile, shuffler.sample(uploads, len(uploads) // 4)) as quarter:
            time_duplicates(client, quarter, len(uploads) // 4)
        with filled(client, args.profile, uploads) as ours, filled(client, args.exhaustive, uploads) as all_:
            time_duplicates(client, ours, len(uploads))
            for name, options in SELECTIONS.items():
                shared = fmean(len(first_ten(ours, n, options) & first_ten(all_, n, options)) for n in asked)
                took = median(seconds(partial(first_ten, ours, n, options)) for n in asked)
                print(f"{name}: {10 * shared:.1f}% of the first ten, {1000 * took:.1f} ms", flush=True)


if __name__ == "__main__":
    main()
