"""mAP of one set uploaded in one shuffled batch, and sorted by label in batches of 20 that each settle.

python benchmarks/batching.py http://127.0.0.1:8000 SET [--profile classic]
"""

import argparse
import json
import secrets
from pathlib import Path
from statistics import fmean

import numpy as np
from labelled import LabelledSet

from regionseek.client import Client
from regionseek.ranking.metrics import average_precision

BATCH = 20


def mean_precision(client: Client, profile: str, labelled: LabelledSet, batches: list[list[Path]]) -> float:
    collection = client.collection(f"batching-{secrets.token_hex(4)}")
    collection.create(profile)
    try:
        for batch in batches:
            collection.ingest(batch)
            collection.wait()
        precisions = []
        for task in labelled.tasks:
            relevant = {labelled.paths[key - 1].name for key in labelled.truth[task.label]} - {task.path.name}
            found = [hit.name for hit in collection.search(task.path, limit=len(labelled.paths))]
            hits = np.array([name in relevant for name in found if name != task.path.name])
            precisions.append(average_precision(hits, len(relevant)))
        return round(fmean(precisions), 3)
    finally:
        collection.delete()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("set", type=Path, help="a folder with a truth.csv, whose files have distinct names")
    parser.add_argument("--profile", default="classic")
    args = parser.parse_args()
    labelled = LabelledSet(args.set)
    by_label = [labelled.paths[key - 1] for label in sorted(labelled.truth) for key in labelled.truth[label]]
    ways = {
        "at_once": [labelled.paths],
        "by_label": [by_label[start : start + BATCH] for start in range(0, len(by_label), BATCH)],
    }
    with Client(args.url) as client:
        print(
            json.dumps(
                {way: mean_precision(client, args.profile, labelled, each) for way, each in ways.items()}
            )
        )


if __name__ == "__main__":
    main()
