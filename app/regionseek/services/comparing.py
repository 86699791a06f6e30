"""Two pictures, with no collection: is the second a copy of the first, or does it show its box?"""

from collections.abc import Sequence
from dataclasses import dataclass

from regionseek.box import Box
from regionseek.services.hits import Point, geometry
from regionseek.services.service import Service
from regionseek.services.subject import Subject
from regionseek.vision.geometry.verdict import Judge
from regionseek.vision.keypoints import Keypoints


@dataclass(frozen=True)
class Comparison:
    copy: bool
    verified: bool
    box: Box | None
    inliers: int | None
    quadrilateral: Sequence[Point] | None
    agreement: float | None


def compare(service: Service, image: bytes, other: bytes, box: Box | None) -> Comparison:
    first, second, keypoints = Subject(service, image, box=box), Subject(service, other), Keypoints()
    with service.turnstile.turn():
        theirs = service.threads.submit(second.whole, keypoints)
        verdict = Judge(first.part(keypoints))(theirs.result())
    if not (verdict and verdict.promoted):
        return Comparison(image == other, image == other, None, None, None, None)
    where = Box.of(verdict.frame, *second.size)
    return Comparison(
        verdict.copy or image == other, True, where, *geometry(verdict, *second.size), verdict.agreement
    )
