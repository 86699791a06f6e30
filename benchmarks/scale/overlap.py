"""How much of the top 10 a large collection shares with an uncompressed, exhaustive search of it.

python -m benchmarks.scale.overlap FOLDER/100000 [--queries 200]

The queries are its real pictures, by id, every other one with a box. Half of them are the filler's sources,
whose many close neighbours are the hard case.
"""

import argparse
import random
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from benchmarks.scale.fill import BATCH, NAME
from regionseek.box import Box
from regionseek.index import codes, shortlist
from regionseek.services import catalogue
from regionseek.services.search import Search, search
from regionseek.services.service import Service, open_service
from regionseek.settings import Settings
from regionseek.storage import images
from regionseek.storage.filters import Filter

FILTERS = {"no filter": None, "1%": Filter({"shelf": 7}), "30%": Filter({"shelf": {"lt": 30}})}


def overlap(service: Service, request: Search) -> float:
    """One more is asked for, because the query's own image is left out."""

    def best() -> list[str]:
        return [hit.image.id for hit in search(service, request) if hit.image.id != request.image_id][:10]

    found = best()
    with patch.object(shortlist, "EXACT_BYTES", 2**62), patch.object(codes, "EXACT_IMAGES", 2**62):
        return len(set(found) & set(best())) / 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--queries", type=int, default=200)
    options, shares = parser.parse_args(), defaultdict(list)
    with open_service(Settings(data=options.data)) as service:
        with service.database.read() as connection:
            first = images.after_key(connection, catalogue.find(connection, NAME).id, 0, BATCH)
        real = [image for image in first if image.name != "filler"]
        for number, image in enumerate(random.Random(0).sample(real, options.queries)):
            box = Box.of((0.25, 0.25, 0.75, 0.75), image.width, image.height) if number % 2 else None
            request = Search(NAME, image_id=image.id, box=box, limit=11)
            for name, only in FILTERS.items():
                shares[name, "box" if box else "whole"].append(
                    overlap(service, replace(request, filter=only))
                )
    for case, each in sorted(shares.items()):
        print(*case, f"{fmean(each):.3f}", sep="\t")


if __name__ == "__main__":
    main()
