"""`/search`, `/search/batch` and `/compare`"""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, Literal, Self

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, WithJsonSchema, model_validator

from regionseek.api import bodies, fields
from regionseek.api.jobs import Reason
from regionseek.api.problems import detail_of
from regionseek.api.replies import Hit, Match
from regionseek.api.routing import MAX_LIMIT, TheService, router
from regionseek.errors import Problem, Unavailable
from regionseek.ranking.fusion import FUSIONS
from regionseek.services import comparing, search
from regionseek.services.names import DEFAULT_COLLECTION
from regionseek.services.ranker import Strategy
from regionseek.services.service import Service
from regionseek.settings import cores

routes = router("search")

MAX_BATCH = 256
MAX_JUDGED = 100

MatchKind = Literal["similar", "copy"]
Fusion = Annotated[str, WithJsonSchema({"type": "string", "enum": list(FUSIONS)})]


class Options(bodies.Body):
    collection: fields.CollectionField = DEFAULT_COLLECTION
    filter: fields.FilterField | None = Field(
        None, description="On metadata.", examples=['{"colour": "red"}']
    )
    group_by: fields.Label | None = Field(None, description="A metadata field: only each value's best image.")
    match: MatchKind = Field("similar", description="`copy` returns only the same picture, edited or not.")
    min_confidence: float | None = Field(None, ge=0, le=1)
    limit: int = Field(20, ge=1, le=MAX_LIMIT)
    offset: int = Field(0, ge=0, le=10**9)
    fusion: Fusion | None = Field(None, description="By default the profile's.", examples=["combsum"])
    systems: fields.NamesField | None = Field(None, description="Ask only these of the collection's systems.")
    weights: fields.WeightsField | None = Field(None, description="By system, in place of the profile's.")
    rerank: bool = Field(True, description="False gives the fused ranking as it is.")
    explain: bool = Field(False, description="Add each system's score, rank and share to each hit.")


class Pictured(bodies.Body):
    image: fields.FileField | None = Field(
        None, description="The picture; base64 in JSON. It is never stored."
    )
    page: fields.PageField = 1
    image_id: str | None = Field(None, description="Or an image of the collection.")
    box: fields.BoxField | None = Field(
        None,
        description="The part to look for, in pixels of the upright original.",
        examples=["120,40,200,160"],
    )

    def picture(self) -> dict[str, Any]:
        """These fields as the services take them."""
        image = self.image.read() if self.image else None
        return {"image": image, "page": self.page - 1, "image_id": self.image_id, "box": self.box}


class Query(Pictured, Options):
    text: Annotated[fields.Label, Field(pattern=r"\S")] | None = Field(
        None, description="What to look for, alone or with a picture.", examples=["a red bicycle"]
    )
    positive: fields.TextsField = Field(
        [], max_length=MAX_JUDGED, description="Ids of images that are relevant."
    )
    negative: fields.TextsField = Field([], max_length=MAX_JUDGED, description="Ids of images that are not.")

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        pictures = (self.image is not None) + (self.image_id is not None)
        if pictures > 1 or not (pictures or self.text):
            raise ValueError("Send either image, a file, or image_id; or text, with one of them or alone")
        if self.box and not pictures:
            raise ValueError("A box needs a picture to lie on")
        return self

    def translated(self) -> search.Search:
        same: dict[str, Any] = {name: value for name, value in self if name in search.Search.__annotations__}
        strategy = Strategy(self.fusion, self.systems, self.weights or {}, self.rerank)
        return search.Search(**same | self.picture(), strategy=strategy, only_copies=self.match == "copy")


class Batch(Options):
    images: fields.FilesField = Field([], max_length=MAX_BATCH, description="Pictures, each a query.")
    queries: fields.ObjectsField = Field(
        [],
        max_length=MAX_BATCH,
        description="Or bodies of `/search`, whose defaults are the other fields here.",
    )

    @model_validator(mode="after")
    def _asks_in_one_way(self) -> Self:
        if bool(self.images) == bool(self.queries):
            raise ValueError("Send either images, as files, or queries")
        return self

    def collections(self) -> list[str]:
        return [str(query.get("collection", self.collection)) for query in self.queries or [{}]]


class Pair(bodies.Body):
    image: fields.FileField
    other: fields.FileField
    box: fields.BoxField | None = Field(None, description="The part of `image` to look for in `other`.")


class Results(BaseModel):
    results: list[Hit]
    took_ms: float = Field(examples=[31.4])


class Outcome(BaseModel):
    results: list[Hit] | None
    error: Reason | None


class Outcomes(BaseModel):
    searches: list[Outcome] = Field(description="In the order of the queries.")
    took_ms: float


class Comparison(Match):
    verified: bool = Field(description="Keypoints and pixels show the same thing in both.")
    agreement: float | None = Field(description="Of the aligned pixels, from 0 to 1.")


ANY_BODY = bodies.MULTIPART, bodies.FORM, bodies.JSON


@routes.post("/search", response_model=Results, openapi_extra=bodies.documented(Query, *ANY_BODY))
async def search_images(request: Request, service: TheService) -> Response:
    """The images that hold what the picture, the box on it, or the text shows; best first."""

    def answer(query: Query) -> Response:
        started = time.perf_counter()
        return _reply(Results(results=_hits(request, service, query.translated()), took_ms=since(started)))

    async with bodies.reading(request, Query, "max_file_bytes") as query:
        return await run_in_threadpool(answer, query)


@routes.post("/search/batch", response_model=Outcomes, openapi_extra=bodies.documented(Batch, *ANY_BODY[::2]))
async def search_batch(request: Request, service: TheService) -> Response:
    """Many searches at once. One bad query never fails the others."""

    def outcome(shared: dict[str, Any], own: dict[str, Any]) -> Outcome:
        try:
            query = bodies.validated(Query, own)
            query = query.model_copy(
                update={name: value for name, value in shared.items() if name not in own}
            )
            return Outcome(results=_hits(request, service, query.translated()), error=None)
        except Unavailable:
            raise
        except Problem as problem:
            return Outcome(results=None, error=Reason(code=problem.code, detail=detail_of(request, problem)))

    def answer(batch: Batch) -> Response:
        started, shared = time.perf_counter(), {name: getattr(batch, name) for name in Options.model_fields}
        queries = batch.queries or [{"image": bodies.in_memory("", image.read())} for image in batch.images]
        with ThreadPoolExecutor(cores()) as threads:
            searches = list(threads.map(lambda own: outcome(shared, own), queries))
        return _reply(Outcomes(searches=searches, took_ms=since(started)))

    async with bodies.reading(request, Batch, "max_file_bytes") as batch:
        return await run_in_threadpool(answer, batch)


@routes.post("/compare", openapi_extra=bodies.documented(Pair, bodies.MULTIPART, bodies.JSON))
async def compare_pictures(request: Request, service: TheService) -> Comparison:
    """Whether `other` is a copy of `image`, or shows its box, and where. Neither is stored."""
    async with bodies.reading(request, Pair, "max_file_bytes") as pair:
        given = pair.image.read(), pair.other.read(), pair.box
    return Comparison.model_validate(vars(await run_in_threadpool(comparing.compare, service, *given)))


def _hits(request: Request, service: Service, query: search.Search) -> list[Hit]:
    return Hit.all_of(search.search(service, query), request, query.collection)


def since(started: float) -> float:
    return round(1000 * (time.perf_counter() - started), 1)


def _reply(model: BaseModel) -> Response:
    """Written in the search's own thread, since a long page would hold up the event loop."""
    return Response(model.model_dump_json(by_alias=True), media_type=bodies.JSON)
