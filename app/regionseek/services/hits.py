"""A page of a search as callers get it: in pixels, and with what is known of each match."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regionseek.box import Box
from regionseek.services.answering import Answer, Standing
from regionseek.services.order import Order
from regionseek.storage.images import Image
from regionseek.vision.geometry.verdict import Verdict


@dataclass(frozen=True)
class Point:
    x: int
    y: int


@dataclass(frozen=True)
class Hit:
    image: Image
    score: float | None = None
    confidence: float = 0
    box: Box | None = None
    copy: bool = False
    inliers: int | None = None
    quadrilateral: Sequence[Point] | None = None
    explain: Mapping[str, Standing] | None = None
    shares: tuple[float, float] = (1, 1)
    """Of a copy: how much of the query, and how much of the image, the two have in common."""


def hits(order: Order, page: Sequence[Image], first: Answer, explain: bool) -> list[Hit]:
    """`page` may go on past `order`, with images that no system scored."""
    found: dict[int, Hit] = {}
    for answer in {id(each): each for each in order.answers}.values():
        rows = [row for row, each in enumerate(order.answers) if each is answer]
        keys, standings = order.keys[rows], (answer or first).standings() if explain else None
        frames = (
            answer.frames(keys).tolist() if answer else [first.question.frame or [np.nan] * 4] * len(rows)
        )
        confidences = answer.confidences(keys).tolist() if answer else [1.0] * len(rows)
        for row, frame, confidence in zip(rows, frames, confidences, strict=True):
            image = page[row]
            verdict = answer.verdicts.get(image.key) if answer else None
            found[row] = Hit(
                image,
                float(order.scores[row]),
                round(confidence, 4),
                _box(frame, image),
                verdict.copy if verdict else answer is None,
                *geometry(verdict, image.width, image.height),
                None if standings is None else standings[image.key],
                verdict.shares if verdict else (1, 1),
            )
    return [found.get(row) or Hit(image, explain={} if explain else None) for row, image in enumerate(page)]


def geometry(verdict: Verdict | None, width: int, height: int) -> tuple[int | None, list[Point] | None]:
    """The inliers and the quadrilateral of a verified match. A shared watermark or backdrop is none."""
    if not (verdict and verdict.promoted):
        return None, None
    return verdict.inliers, [
        Point(round(x * width), round(y * height)) for x, y in verdict.quadrilateral.tolist()
    ]


def _box(frame: Sequence[float], image: Image) -> Box | None:
    return None if np.isnan(frame[0]) else Box.of(frame, image.width, image.height)
