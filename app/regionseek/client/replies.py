"""What the service answers. Fields that a newer service adds are kept, and states are open strings."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from regionseek.box import Box
from regionseek.client.errors import ServerFault


class Reply(BaseModel):
    # A command uses one or two of these, so each is built on first use.
    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True, serialize_by_alias=True)

    @model_validator(mode="wrap")
    @classmethod
    def _understood(cls, given: Any, validate: Callable[[Any], Self]) -> Self:
        try:
            return validate(given)
        except ValidationError as error:
            field = ".".join(map(str, error.errors()[0]["loc"]))
            raise ServerFault(
                f"The reply's {field!r} is missing or odd. Is the service older than this client?"
            ) from error


class Summary(Reply):
    """Of a collection."""

    name: str
    profile: str
    images: int
    systems: list[str]
    text: bool
    tuned_weights: dict[str, float] | None
    state: str
    next_profile: str | None
    obstacle: str | None


class Job(Reply):
    id: str
    collection: str
    kind: str
    created_at: datetime
    state: str
    total: int
    indexed: int
    failed: int
    skipped: int
    cancelled: int
    obstacle: str | None

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")

    @property
    def settled(self) -> int:
        return self.indexed + self.failed + self.skipped + self.cancelled


class Reason(Reply):
    code: str
    detail: str


class Item(Reply):
    name: str
    page: int
    state: str
    image_id: str | None
    error: Reason | None


class Listed(Reply):
    id: str
    name: str
    page: int
    width: int
    height: int
    metadata: dict[str, Any]
    thumbnail_url: str


class Image(Listed):
    sha256: str
    media_type: str
    source: str | None
    in_place: bool


class Point(Reply):
    x: int
    y: int


class Match(Reply):
    is_copy: bool = Field(alias="copy")
    box: Box | None
    inliers: int | None
    quadrilateral: list[Point] | None


class Standing(Reply):
    score: float
    rank: int
    share: float


class Hit(Match, Listed):
    score: float | None
    confidence: float
    explain: dict[str, Standing] | None


class Stored(Image):
    matches: list[Hit] | None


class Outcome(Reply):
    """Of one query in a batch."""

    results: list[Hit] | None
    error: Reason | None


class Comparison(Match):
    verified: bool
    agreement: float | None


class Guess(Reply):
    label: str
    score: float


class Tuning(Reply):
    queries: int
    current_map: float
    tuned_map: float
    weights: dict[str, float]
    stored: bool


class Deleted(Reply):
    matched: int
    deleted: int
    ids: list[str]
