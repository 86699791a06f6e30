"""`/collections/{name}/images`"""

from typing import Annotated, Self

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field, model_validator

from regionseek.api import bodies
from regionseek.api.fields import BINARY, FileField, FilterField, Label, MetadataField, TextsField
from regionseek.api.replies import Hit, Image
from regionseek.api.routing import MAX_LIMIT, PageSize, TheService, router
from regionseek.api.search import MatchKind
from regionseek.documents import parse_json
from regionseek.services import deleting, gallery
from regionseek.services.search import Search, search
from regionseek.storage.filters import Filter

routes = router("images", "/collections/{name}")

LISTED_IDS = 1000


class NewImage(bodies.Body):
    image: FileField
    name: str | None = Field(None, description="By default the uploaded file's name.")
    metadata: MetadataField | None = Field(None, description="By default the replaced image's.")


class Changes(bodies.Body):
    metadata: MetadataField = Field(
        description="Merged into the image's (RFC 7396): null removes a key.", examples=[{"price": 12.5}]
    )


class Selection(bodies.Body):
    filter: FilterField | None = Field(None, examples=[{"season": "2019"}])
    ids: Annotated[TextsField, Field(min_length=1, max_length=MAX_LIMIT)] | None = None
    dry_run: bool = Field(False, description="Only say what would go.")

    @model_validator(mode="after")
    def _selects_in_one_way(self) -> Self:
        if (self.filter is None) == (self.ids is None):
            raise ValueError("Send either a filter that is not empty, or ids")
        return self


class Images(BaseModel):
    images: list[Image]
    next: str | None = Field(description="The next page's `after`; null on the last page.")


class Stored(Image):
    matches: list[Hit] | None = Field(description="With `search=true`: the other images that match this one.")


class Deleted(BaseModel):
    matched: int = Field(examples=[12])
    deleted: int = Field(description="0 in a dry run.", examples=[12])
    ids: list[str] = Field(description=f"The first {LISTED_IDS:,} of them.")


_put_body = bodies.documented(NewImage, bodies.MULTIPART, bodies.JSON)
_put_body["requestBody"]["content"]["application/octet-stream"] = {"schema": BINARY}


@routes.get("/images")
def list_images(
    name: str,
    request: Request,
    service: TheService,
    after: Annotated[str, Query(pattern=r"^[^\x00]*$")] = "",
    limit: PageSize = 100,
    filter: Annotated[str | None, Query(description="As for `/search`, in JSON.")] = None,
    source: Annotated[Label | None, Query()] = None,
) -> Images:
    """In order of id."""
    only = None if filter is None else Filter(parse_json(filter, "The filter"))
    found = gallery.listing(service, name, after, limit + 1, only, source)
    more = found[limit - 1].id if len(found) > limit else None
    return Images(images=[Image.of(image, request, name) for image in found[:limit]], next=more)


@routes.get("/images/{image_id}")
def get_image(name: str, image_id: str, request: Request, service: TheService) -> Image:
    return Image.of(gallery.get(service, name, image_id), request, name)


@routes.put("/images/{image_id}", responses={201: {"model": Stored}}, openapi_extra=_put_body)
async def put_image(
    name: str,
    image_id: str,
    request: Request,
    response: Response,
    service: TheService,
    searching: Annotated[
        bool, Query(alias="search", description="Also return the images that match.")
    ] = False,
    match: MatchKind = "similar",
    min_confidence: Annotated[float | None, Query(ge=0, le=1)] = None,
    limit: PageSize = 20,
) -> Stored:
    """Adds (201) or replaces (200) the image with this id, ahead of any job. It is then searchable.

    The search follows the write, so of two equal uploads at once, one at least finds the other.
    """
    if bodies.kind_of(request) in (bodies.MULTIPART, bodies.JSON):
        async with bodies.reading(request, NewImage, "max_file_bytes") as body:
            given = body.image.read(), body.name or body.image.name, body.metadata
    else:
        given = await bodies.whole(request, "max_file_bytes"), "", None
    image, is_new = await run_in_threadpool(gallery.put, service, name, image_id, *given)
    request.app.state.ring()
    response.status_code, matches = 201 if is_new else 200, None
    if searching:
        query = Search(
            collection=name,
            image=given[0],
            only_copies=match == "copy",
            min_confidence=min_confidence,
            limit=limit + 1,
        )
        others = [hit for hit in await run_in_threadpool(search, service, query) if hit.image.id != image_id]
        matches = Hit.all_of(others[:limit], request, name)
    return Stored.of(image, request, name, matches=matches)


@routes.patch("/images/{image_id}", openapi_extra=bodies.documented(Changes, bodies.JSON))
async def patch_image(name: str, image_id: str, request: Request, service: TheService) -> Image:
    body = await bodies.read(request, Changes)
    return Image.of(
        await run_in_threadpool(gallery.patch, service, name, image_id, body.metadata), request, name
    )


@routes.delete("/images/{image_id}", status_code=204)
def delete_image(name: str, image_id: str, service: TheService) -> None:
    """Once it has answered, no search returns the image."""
    deleting.delete(service, name, image_id)


@routes.post("/delete", openapi_extra=bodies.documented(Selection, bodies.JSON))
async def delete_images(name: str, request: Request, service: TheService) -> Deleted:
    """Deletes the images that pass a filter, or that have these ids: all of them, or none."""
    body = await bodies.read(request, Selection)
    ids = await run_in_threadpool(
        deleting.delete_many, service, name, body.filter or body.ids or [], body.dry_run
    )
    return Deleted(matched=len(ids), deleted=0 if body.dry_run else len(ids), ids=ids[:LISTED_IDS])
