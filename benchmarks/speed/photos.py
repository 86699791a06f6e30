"""What is ingested and what is asked, as it is or enlarged to what a phone takes."""

import random
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from regionseek.box import Box
from regionseek.services.evaluation.examples import Example, read_examples

QUERIES = 40
PHONE_PIXELS = 4032 * 3024
GRAIN = 4
QUALITY = 93


@dataclass(frozen=True)
class Photos:
    indexed: list[Path]
    queries: list[Example]
    """None of their files is indexed."""

    @classmethod
    def of(cls, labelled: Path) -> Self:
        examples = read_examples(labelled)
        random.Random(0).shuffle(examples)
        queries = [example for example in examples if example.role != "index"][:QUERIES]
        asked = {query.path for query in queries}
        return cls(list(dict.fromkeys(each.path for each in examples if each.path not in asked)), queries)

    def first(self, count: int) -> list[Path]:
        """Some come again, if there are too few."""
        return list(islice(cycle(self.indexed), count))

    def enlarged(self, count: int, folder: Path) -> Self:
        indexed = [enlarged(Example(path, ""), folder).path for path in self.indexed[:count]]
        return type(self)(indexed, [enlarged(query, folder) for query in self.queries])


def enlarged(example: Example, folder: Path) -> Example:
    """A JPEG of 12 megapixels. The photo's own fine detail is tiled over it, with a sensor's grain, since a
    smooth enlargement would be a fraction of a real one's size, and far quicker to decode.
    """
    small = cv2.imread(str(example.path))
    scale = (PHONE_PIXELS / small[..., 0].size) ** 0.5
    large = cv2.resize(small, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    grain = np.random.default_rng(0).normal(0, GRAIN, (*small.shape[:2], 1))
    detail = ((small.astype(np.int16) - cv2.GaussianBlur(small, (0, 0), 1)) / 2 + grain).astype(np.int16)
    tiled = np.tile(detail, (int(scale) + 1, int(scale) + 1, 1))[: len(large), : large.shape[1]]
    path = folder / f"{example.path.parent.name}-{example.path.stem}.jpg"
    cv2.imwrite(str(path), cv2.add(large, tiled, dtype=cv2.CV_8U), [cv2.IMWRITE_JPEG_QUALITY, QUALITY])
    box = example.box and Box.of(example.box.frame(*small.shape[1::-1]), *large.shape[1::-1])
    return replace(example, path=path, box=box)
