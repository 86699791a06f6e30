"""Rebuilds the tables of docs/papers.md.

    python -m benchmarks.papers DATA [--cache FOLDER] [--only wang ...]

DATA holds the sets `wang`, `caltech`, `clutter` and `ukb`, each a folder with a truth.csv. Each experiment
replaces the tables that it owns, which stand between `<!-- NAME -->` and `<!-- end -->`.
"""

import argparse
import re
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import paper_phrases, paper_regions
from regionseek.profiles.profile import Profile
from regionseek.services.evaluation.corpus import Corpus, Gatherer
from regionseek.services.evaluation.examples import read_examples
from regionseek.services.evaluation.reader import Reader
from regionseek.settings import Settings
from regionseek.vision.models.library import Models

PAGE = Path(__file__).parents[1] / "docs" / "papers.md"
EXPERIMENTS = {
    "wang": paper_regions.wang,
    "clutter": paper_regions.clutter,
    "caltech": paper_regions.caltech,
    "clustering": paper_regions.clustering,
    "phrases-wang": partial(paper_phrases.accuracies, "wang"),
    "phrases-ukb": partial(paper_phrases.accuracies, "ukb"),
    "neighbours": paper_phrases.neighbours,
}


def markdown(rows: Sequence[Sequence[object]]) -> str:
    """The first row is the header. A float is a score."""
    cells = [
        [f"{each:.3f}".removeprefix("0") if isinstance(each, float) else str(each) for each in row]
        for row in rows
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in [cells[0], ["---"] * len(cells[0]), *cells[1:]])


def publish(page: Path, name: str, table: str) -> None:
    place = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    text, count = place.subn(lambda found: found[1] + table + found[2], page.read_text("utf-8"))
    if count != 1:
        raise SystemExit(f"{page} needs one place for the table {name}.")
    page.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="a folder that keeps regions for the next run")
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS)
    parser.add_argument("--page", type=Path, default=PAGE)
    args, settings = parser.parse_args(), Settings()
    reader = Reader(settings, Models(settings.models, threads=1), args.cache)

    def gather(profile: Profile, name: str, boxes: bool = True) -> Corpus:
        return Gatherer(profile, reader).corpus(read_examples(args.data / name), boxes=boxes)

    for experiment in args.only:
        started = time.process_time()
        with threadpool_limits(1):
            for name, rows in EXPERIMENTS[experiment](gather):
                print(name, markdown(rows), sep="\n", flush=True)
                publish(args.page, name, markdown(rows))
        print(f"{experiment}: {time.process_time() - started:.0f} s of processor time\n", flush=True)


if __name__ == "__main__":
    main()
