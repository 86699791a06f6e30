"""Finds 300-pixel marks on generated 6,000 x 8,000 pages, through a running service, and prints mAP."""

import argparse
import tempfile
import time
import uuid
from collections import defaultdict
from dataclasses import astuple
from pathlib import Path
from statistics import fmean

import httpx
import numpy as np

from benchmarks import pages
from regionseek.box import Box
from regionseek.ranking.metrics import average_precision, overlap
from regionseek.services.evaluation.examples import Example, read_examples

BATCH = 10


def ingest(http: httpx.Client, collection: str, sheets: list[Example]) -> None:
    for first in range(0, len(sheets), BATCH):
        files = [
            ("files", (each.path.name, each.path.read_bytes())) for each in sheets[first : first + BATCH]
        ]
        job = (
            http.post("/ingest?wait=true", data={"collection": collection}, files=files)
            .raise_for_status()
            .json()
        )
        if job["indexed"] != len(files):
            raise SystemExit(f"Not every page was indexed: {job}")
    while http.get(f"/collections/{collection}").json()["state"] != "ready":
        time.sleep(0.5)


def scored(
    http: httpx.Client, collection: str, query: Example, sheets: list[Example]
) -> tuple[float, list[bool]]:
    """Average precision; and for each relevant hit of the first ten, whether its box has IoU 0.5 or more."""
    truth = {each.path.name: each.box for each in sheets if each.label == query.label and each != query}
    fields = {"collection": collection, "limit": len(sheets)} | ({"box": str(query.box)} if query.box else {})
    reply = http.post("/search", data=fields, files={"image": query.path.read_bytes()}).raise_for_status()
    hits = [hit for hit in reply.json()["results"] if hit["name"] != query.path.name]
    located = [
        bool(hit["box"]) and overlap(_corners(Box(**hit["box"])), _corners(truth[hit["name"]])) >= 0.5
        for hit in hits[:10]
        if hit["name"] in truth
    ]
    return average_precision(np.array([hit["name"] in truth for hit in hits]), len(truth)), located


def _corners(box: Box) -> np.ndarray:
    return np.cumsum(np.reshape(astuple(box), (2, 2)), axis=0).ravel()


def measure(http: httpx.Client, collection: str, examples: list[Example]) -> None:
    sheets, started = [each for each in examples if each.role != "query"], time.perf_counter()
    ingest(http, collection, sheets)
    print(f"{(time.perf_counter() - started) / len(sheets):.1f} s a page")
    results = defaultdict(list)
    for query in (each for each in examples if each.role != "index"):
        results["a box on a page" if query.box else "the clean mark"].append(
            scored(http, collection, query, sheets)
        )
    for kind, scores in results.items():
        located = fmean(hit for _, hits in scores for hit in hits)
        print(f"{kind}: mAP {fmean(precision for precision, _ in scores):.3f}, located {located:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--pages", type=int, default=100, help="20 at least")
    parser.add_argument("--profile", default="scans")
    parser.add_argument("--key", help="API key")
    arguments, collection = parser.parse_args(), f"scans-{uuid.uuid4().hex[:8]}"
    headers = {"Authorization": f"Bearer {arguments.key}"} if arguments.key else {}
    with (
        tempfile.TemporaryDirectory() as folder,
        httpx.Client(base_url=arguments.url, headers=headers, timeout=None) as http,
    ):
        pages.write(Path(folder), arguments.pages)
        http.post("/collections", json={"name": collection, "profile": arguments.profile}).raise_for_status()
        try:
            measure(http, collection, read_examples(Path(folder)))
        finally:
            http.delete(f"/collections/{collection}")


if __name__ == "__main__":
    main()
