"""`/search`"""

import time
from typing import Self

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field, model_validator

from regionseek.api import bodies
from regionseek.api.fields import BoxField, CollectionField, FileField, NamesField, WeightsField
from regionseek.api.images import Listed
from regionseek.api.routing import MAX_LIMIT, TheService, router
from regionseek.box import Box
from regionseek.ranking.fusion import FUSIONS
from regionseek.services import search
from regionseek.services.names import DEFAULT_COLLECTION
from regionseek.services.ranker import Strategy

routes = router("search")


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid")

    image: FileField | None = Field(
        None, description="The picture to look for; base64 in JSON. It is never stored."
    )
    image_id: str | None = Field(None, description="Or an image of the collection.")
    collection: CollectionField = DEFAULT_COLLECTION
    box: BoxField | None = Field(
        None,
        description="The part to look for, in pixels of the upright original.",
        examples=["120,40,200,160"],
    )
    limit: int = Field(20, ge=1, le=MAX_LIMIT)
    offset: int = Field(0, ge=0, le=10**9)
    fusion: str | None = Field(None, description=f"One of {', '.join(FUSIONS)}.", examples=["combsum"])
    systems: NamesField | None = Field(None, description="Ask only these of the collection's systems.")
    weights: WeightsField | None = Field(None, description="By system, in place of the profile's.")
    rerank: bool = Field(True, description="False gives the fused ranking as it is.")
    explain: bool = Field(False, description="Add each system's score and rank to each hit.")

    @model_validator(mode="after")
    def _asks_for_one_thing(self) -> Self:
        if (self.image is None) == (self.image_id is None):
            raise ValueError("Send either image, a file, or image_id")
        return self

    def translated(self) -> search.Search:
        strategy = Strategy(self.fusion, self.systems, self.weights or {}, self.rerank)
        same = {
            name: getattr(self, name)
            for name in ("collection", "image_id", "box", "limit", "offset", "explain")
        }
        return search.Search(image=self.image.read() if self.image else None, strategy=strategy, **same)


class Hit(Listed):
    score: float | None = Field(description="Relative to this query. Null if no system scored the image.")
    box: Box | None = Field(description="Where the match lies in this image.")
    explain: dict[str, search.Standing] | None = Field(
        None, description="With `explain`: the own score and rank of each system that listed the image."
    )


class Results(BaseModel):
    results: list[Hit]
    took_ms: float = Field(examples=[31.4])


_body = bodies.documented(Query, bodies.MULTIPART, bodies.FORM, bodies.JSON)


@routes.post("/search", response_model=Results, openapi_extra=_body)
async def search_images(request: Request, service: TheService) -> Response:
    """The images that hold what the picture, or the box on it, shows; best first."""

    def answer(query: Query) -> Response:
        started = time.perf_counter()
        hits = search.search(service, query.translated())
        results = [Hit.of(hit.image, request, query.collection, **vars(hit)) for hit in hits]
        reply = Results(results=results, took_ms=round(1000 * (time.perf_counter() - started), 1))
        return Response(reply.model_dump_json(), media_type=bodies.JSON)

    async with bodies.reading(request, Query, "max_file_bytes") as query:
        return await run_in_threadpool(answer, query)
