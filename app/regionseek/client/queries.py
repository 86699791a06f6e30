"""A search's options, and how they travel."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

from regionseek.box import Box

AnyBox: TypeAlias = Box | Sequence[float] | str
Filter: TypeAlias = Mapping[str, Any]
MatchKind: TypeAlias = Literal["similar", "copy"]


class Options(TypedDict, total=False):
    """What `/search` and `/search/batch` share. None leaves an option at the service's default."""

    filter: Filter | None
    group_by: str | None
    match: MatchKind | None
    min_confidence: float | None
    limit: int | None
    offset: int | None
    fusion: str | None
    systems: Sequence[str] | None
    weights: Mapping[str, float] | str | None
    rerank: bool | None
    explain: bool | None


def spelt(box: AnyBox | None) -> str | None:
    if box is None:
        return None
    return str(box) if isinstance(box, Box | str) else ",".join(f"{float(side):.2f}" for side in box)
