"""Times a first and a second `regionseek ingest --sync` of many small files.

python -m benchmarks.sync URL [--files 10000] [--profile classic]
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
from PIL import Image

from regionseek.client import Client


def generate(root: Path, count: int) -> None:
    """Blotches of 64 x 48 pixels, in folders of 100. Small ones keep the first sync short."""
    rng = np.random.default_rng(0)
    for number in range(count):
        (folder := root / f"{number // 100:03}").mkdir(parents=True, exist_ok=True)
        blotches = Image.fromarray(rng.integers(0, 256, (6, 8, 3), np.uint8))
        blotches.resize((64, 48)).save(folder / f"{number}.jpg")


def timed(command: list[str], cache: Path) -> tuple[float, float, dict]:
    """Seconds on the clock, seconds of the command's own CPU, and its report."""
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.check_output(command, env=os.environ | {"XDG_CACHE_HOME": str(cache)})
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, sum(after[:2]) - sum(before[:2]), json.loads(printed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--profile", default="classic")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Client(given.url) as client:
        root, cache = Path(scratch, "pictures"), Path(scratch, "cache")
        generate(root, given.files)
        collection = client.collection(f"sync-{uuid.uuid4().hex[:8]}")
        collection.create(given.profile)
        command = [sys.executable, "-m", "regionseek", "ingest", str(root), "--sync", "--json"]
        command += ["--url", given.url, "--collection", collection.name]
        try:
            first, first_cpu, report = timed(command, cache)
            print(f"first:  {first:6.2f} s ({first_cpu:.2f} s of CPU), {report['indexed']:,} indexed")
            collection.wait()
            second, second_cpu, report = timed(command, cache)
            print(f"second: {second:6.2f} s ({second_cpu:.2f} s of CPU), {report['unchanged']:,} unchanged")
            print(f"The second took {second / first:.2%} of the first's time.")
        finally:
            collection.delete()


if __name__ == "__main__":
    main()
