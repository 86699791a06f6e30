"""A labelled set of pictures, whose regions are described once and kept in a cache folder.

A set is a folder with a `truth.csv` of `file,label,role,x,y,width,height`. Pictures with one label are
relevant to each other. `role` is `index`, `query` or `both`, and a query with a box is a box query.
"""

import csv
import hashlib
import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from PIL import Image

from regionseek.box import Box
from regionseek.profiles.profile import extractor_key
from regionseek.storage.packing import pack_regions, unpack_regions
from regionseek.values import Frame, Picture, Regions
from regionseek.vision.decode import decode
from regionseek.vision.extractor import Extractor, Query
from regionseek.vision.models.library import Models

MOST_QUERIES = 200


@dataclass(frozen=True)
class Task:
    label: str
    path: Path | None = None
    """None asks with the label as text."""
    frame: Frame | None = None


class LabelledSet:
    """An image's key is its place in `paths`, counted from 1."""

    def __init__(self, folder: Path) -> None:
        with (folder / "truth.csv").open(newline="") as table:
            rows = [(row, (folder / row["file"]).resolve()) for row in csv.DictReader(table)]
        self.name, shuffler = folder.name, random.Random(0)
        self.paths = sorted({path for row, path in rows if row["role"] != "query"}, key=str)
        shuffler.shuffle(self.paths)
        self.keys = {path: key for key, path in enumerate(self.paths, 1)}
        self.truth: dict[str, dict[int, list[Frame]]] = defaultdict(lambda: defaultdict(list))
        for row, path in rows:
            if row["role"] != "query":
                self.truth[row["label"]][self.keys[path]] += filter(None, [_frame(row, path)])
        asking = [(row, path) for row, path in rows if row["role"] != "index"]
        asking = shuffler.sample(asking, min(MOST_QUERIES, len(asking)))
        self.tasks = [Task(row["label"], path, _frame(row, path)) for row, path in asking]
        self.texts = [Task(label) for label in sorted(self.truth) if label]


def _frame(row: dict[str, str], path: Path) -> Frame | None:
    if not row["x"]:
        return None
    with Image.open(path) as image:
        return Box(*(int(row[name]) for name in ("x", "y", "width", "height"))).frame(*image.size)


class Describer:
    def __init__(self, models: Models, folder: Path) -> None:
        self.models, self.folder = models, folder
        self._key = cache(extractor_key)

    def whole(self, extractor: Extractor, path: Path) -> Regions:
        def extracted() -> Regions:
            return extractor.extract(decode(path.read_bytes(), extractor.side), self.models)

        return self._kept(extractor, path, extracted)

    def asked(self, extractor: Extractor, task: Task) -> Regions:
        if (path := task.path) is None:
            text = task.label.replace("_", " ")
            return self._kept(extractor, text, lambda: extractor.read(text, self.models))
        if task.frame is None:
            return self.whole(extractor, path)

        def crop(frame: Frame) -> Picture:
            with Image.open(path) as image:
                return decode(path.read_bytes(), extractor.side, box=Box.of(frame, *image.size))

        query = Query(task.frame, lambda: self.whole(extractor, path), crop)
        return self._kept(extractor, (path, task.frame), lambda: extractor.ask(query, self.models))

    def _kept(self, extractor: Extractor, subject: object, describe: Callable[[], Regions]) -> Regions:
        file = self.folder / self._key(extractor) / hashlib.sha256(str(subject).encode()).hexdigest()
        if not file.exists():
            self.models.fetch(extractor.needs)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.with_suffix(".new").write_bytes(pack_regions(describe()))
            file.with_suffix(".new").replace(file)
        return unpack_regions(file.read_bytes())
