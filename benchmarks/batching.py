"""mAP of one set uploaded in one shuffled batch, and sorted by label in batches of 20 that each settle.

python -m benchmarks.batching http://127.0.0.1:8000 SET [--profile classic]
"""

import argparse
import random
import secrets
from pathlib import Path
from statistics import fmean

import numpy as np

from regionseek.client import Client, Collection
from regionseek.ranking.metrics import average_precision
from regionseek.services.evaluation.examples import Example, read_examples

BATCH = 20
QUERIES = 200


def mean_precision(collection: Collection, batches: list[list[Example]], queries: list[Example]) -> float:
    labels = {example.path.name: example.label for batch in batches for example in batch}
    for batch in batches:
        collection.ingest([example.path for example in batch])
        collection.wait()
    precisions = []
    for query in queries:
        found = [hit.name for hit in collection.search(query.path, limit=len(labels))]
        hits = np.array([labels[name] == query.label for name in found if name != query.path.name])
        precisions.append(average_precision(hits, int(hits.sum())))
    return round(fmean(precisions), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("set", type=Path, help="a labelled set, whose files have distinct names")
    parser.add_argument("--profile", default="classic")
    args = parser.parse_args()
    examples = read_examples(args.set)
    shuffled = random.Random(0).sample(examples, len(examples))
    by_label = sorted(examples, key=lambda example: example.label)
    ways = {
        "at_once": [shuffled],
        "by_label": [by_label[start : start + BATCH] for start in range(0, len(by_label), BATCH)],
    }
    with Client(args.url) as client:
        for way, batches in ways.items():
            collection = client.collection(f"batching-{secrets.token_hex(4)}")
            collection.create(args.profile)
            try:
                print(way, mean_precision(collection, batches, shuffled[:QUERIES]), flush=True)
            finally:
                collection.delete()


if __name__ == "__main__":
    main()
