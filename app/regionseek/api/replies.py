"""Images and hits as replies show them."""

from collections.abc import Sequence
from typing import Any, Self
from urllib.parse import quote

from fastapi import Request
from pydantic import BaseModel, Field

from regionseek.box import Box
from regionseek.services import hits
from regionseek.services.answering import Standing
from regionseek.storage import images


class Listed(BaseModel):
    """What a hit and an image have in common."""

    id: str = Field(examples=["9b1f0e4c2d7a6583a1c4e0f2"])
    name: str = Field(description="The uploaded file's name.", examples=["IMG_0001.jpg"])
    page: int = Field(description="Of a multi-page TIFF; otherwise 1.", examples=[1])
    width: int = Field(description="Upright, at its original size.", examples=[4032])
    height: int = Field(examples=[3024])
    metadata: dict[str, Any] = Field(examples=[{"shelf": "B4"}])
    thumbnail_url: str = Field(description="It works without a key, for an hour at least.")

    @classmethod
    def of(cls, image: images.Image, request: Request, collection: str, /, **more: Any) -> Self:
        url = f"{request.scope['root_path']}/collections/{collection}/images/{quote(image.id, safe='')}"
        signed = f"{url}/thumbnail?{request.app.state.signer.query(image)}"
        own = {"page": image.page + 1, "thumbnail_url": signed, "in_place": bool(image.location)}
        return cls.model_validate(vars(image) | own | more)


class Image(Listed):
    sha256: str = Field(description="Of the file's bytes.")
    media_type: str = Field(examples=["image/jpeg"])
    source: str | None = Field(description="As given to `/ingest`.", examples=[None])
    in_place: bool = Field(description="The service keeps no copy of the file.", examples=[False])


class Match(BaseModel):
    # A field named `copy` would hide pydantic's method.
    is_copy: bool = Field(alias="copy", description="The same picture, edited or not.")
    box: Box | None = Field(description="Where the match lies in this image.")
    inliers: int | None = Field(description="If geometry verified the match: the keypoints that line up.")
    quadrilateral: Sequence[hits.Point] | None = Field(
        description="If geometry verified it: where the query's corners lie, clockwise from its top left."
    )


class Hit(Match, Listed):
    score: float | None = Field(description="Relative to this query. Null if no system scored the image.")
    confidence: float = Field(
        description="From 0 to 1, alike across queries and collections.", examples=[0.93]
    )
    explain: dict[str, Standing] | None = Field(
        description="With `explain`: the score, rank and share of each system that listed the image."
    )

    @classmethod
    def all_of(cls, found: Sequence[hits.Hit], request: Request, collection: str) -> list[Self]:
        return [cls.of(hit.image, request, collection, **vars(hit)) for hit in found]
