"""The routes that show pictures: originals, thumbnails, previews and regions."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from regionseek.api import bodies
from regionseek.api.fields import BINARY, BoxField, FileField, PageField
from regionseek.api.origins import Forbidden
from regionseek.api.routing import TheService, router
from regionseek.box import Box
from regionseek.errors import NotFound
from regionseek.services import gallery, viewing
from regionseek.services.originals import original
from regionseek.services.subject import Subject
from regionseek.storage.images import Image

routes = router("pictures")

IMAGE = "/collections/{name}/images/{image_id}"
JPEG = "image/jpeg"
SIZE_HEADERS = ("X-Image-Width", "X-Image-Height", "X-Image-Pages")
PREVIEW_SIDE = 1024

Side = Annotated[int, Field(ge=16, le=4096, description="The longer side, at most.")]


class Upload(bodies.Body):
    image: FileField
    page: PageField = 1
    box: BoxField | None = None
    size: Side = PREVIEW_SIDE


class Regions(BaseModel):
    regions: dict[str, list[Box]] = Field(description="By extractor.")


def _serving(media_type: str) -> dict[str, Any]:
    responses = {200: {"content": {media_type: {"schema": BINARY}}}, 304: {"description": "Unchanged."}}
    return {"response_class": Response, "responses": responses}


@routes.get(f"{IMAGE}/file", **_serving("image/*"))
def get_file(name: str, image_id: str, request: Request, service: TheService) -> Response:
    """The bytes that were indexed."""
    image = gallery.get(service, name, image_id)
    response = _cached(
        request, image, image.media_type, lambda: original(service, image.sha256, image.location)
    )
    response.headers["Content-Disposition"] = (
        f"inline; filename*=UTF-8''{quote(PurePosixPath(image.name).name)}"
    )
    return response


@routes.get(f"{IMAGE}/thumbnail", **_serving(JPEG))
def get_thumbnail(
    name: str,
    image_id: str,
    request: Request,
    service: TheService,
    expires: int = 0,
    signature: str | None = None,
) -> Response:
    """An upright JPEG of 256 pixels at most, with no EXIF. A `thumbnail_url`'s signature is its key."""
    refusal = Forbidden("This link has expired, or its picture is gone. Ask for the image again.")
    try:
        image, data = viewing.thumbnail(service, name, image_id)
    except NotFound as problem:
        raise problem if signature is None else refusal from None
    if signature is not None and not request.app.state.signer.vouches_for(image, expires, signature):
        raise refusal
    return _cached(request, image, JPEG, lambda: data)


@routes.get(f"{IMAGE}/preview", **_serving(JPEG))
def get_preview(
    name: str,
    image_id: str,
    request: Request,
    service: TheService,
    box: Annotated[str | None, Query(examples=["120,40,200,160"])] = None,
    size: Annotated[Side, Query()] = PREVIEW_SIDE,
) -> Response:
    """The image, or a box of it, as an upright JPEG with no EXIF. It is never enlarged."""
    image = gallery.get(service, name, image_id)
    subject = Subject(service, image=image, box=None if box is None else Box.parse(box))
    return _cached(request, image, JPEG, lambda: viewing.previewed(subject, size)[1])


@routes.get(f"{IMAGE}/regions")
def get_regions(name: str, image_id: str, service: TheService) -> Regions:
    return Regions(regions=dict(viewing.regions(service, name, image_id)))


@routes.post(
    "/preview", openapi_extra=bodies.documented(Upload, bodies.MULTIPART, bodies.JSON), **_serving(JPEG)
)
async def preview_upload(request: Request, service: TheService) -> Response:
    """Any picture as a JPEG, for browsers that cannot show it. Nothing is stored.

    `X-Image-Width` and `X-Image-Height` give the upright original's size, and `X-Image-Pages`, for a whole
    first page, the file's pages.
    """
    async with bodies.reading(request, Upload, "max_file_bytes") as body:
        subject = Subject(service, body.image.read(), box=body.box, page=body.page - 1)
    picture, data = await run_in_threadpool(viewing.previewed, subject, body.size)
    sizes = map(str, (picture.width, picture.height, picture.pages))
    return Response(data, headers=dict(zip(SIZE_HEADERS, sizes, strict=True)), media_type=JPEG)


def _cached(request: Request, image: Image, media_type: str, read: Callable[[], bytes]) -> Response:
    # An id may come to mean another picture, so caches must ask each time.
    tag = f'"{image.sha256[:32]}-{image.page}"'
    headers = {"ETag": tag, "Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(read(), headers=headers, media_type=media_type)
