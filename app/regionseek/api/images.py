"""`/collections/{name}/images`"""

from pathlib import PurePosixPath
from typing import Annotated, Any, Self
from urllib.parse import quote

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from regionseek.api import bodies
from regionseek.api.fields import BINARY, FileField, MetadataField
from regionseek.api.routing import PageSize, TheService, router
from regionseek.services import describing, gallery
from regionseek.storage import images

routes = router("images", "/collections/{name}/images")


class NewImage(BaseModel):
    model_config = ConfigDict(extra="forbid")

    image: FileField
    name: str | None = Field(None, description="By default the uploaded file's name.")
    metadata: MetadataField | None = Field(None, description="By default the replaced image's.")


class Changes(BaseModel):
    model_config = ConfigDict(extra="forbid")

    metadata: MetadataField = Field(
        description="Merged into the image's (RFC 7396): null removes a key.", examples=[{"price": 12.5}]
    )


class Listed(BaseModel):
    """What a hit and an image have in common."""

    id: str = Field(examples=["9b1f0e4c2d7a6583a1c4e0f2"])
    name: str = Field(description="The uploaded file's name.", examples=["IMG_0001.jpg"])
    width: int = Field(description="Upright, at its original size.", examples=[4032])
    height: int = Field(examples=[3024])
    metadata: dict[str, Any] = Field(examples=[{"shelf": "B4"}])
    thumbnail_url: str = Field(examples=["/collections/shop/images/9b1f0e4c2d7a6583a1c4e0f2/thumbnail"])

    @classmethod
    def of(cls, image: images.Image, request: Request, collection: str, /, **more: Any) -> Self:
        url = f"{request.scope['root_path']}/collections/{collection}/images/{quote(image.id, safe='')}"
        return cls.model_validate(vars(image) | more | {"thumbnail_url": f"{url}/thumbnail"})


class Image(Listed):
    sha256: str = Field(description="Of the file's bytes.")
    media_type: str = Field(examples=["image/jpeg"])


class Images(BaseModel):
    images: list[Image]
    next: str | None = Field(description="The next page's `after`; null on the last page.")


def _pictures(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {
        200: {"content": {each: {"schema": BINARY} for each in media_types}},
        304: {"description": "Unchanged."},
    }


_put_body = bodies.documented(NewImage, bodies.MULTIPART, bodies.JSON)
_put_body["requestBody"]["content"]["application/octet-stream"] = {"schema": BINARY}


@routes.get("")
def list_images(
    name: str,
    request: Request,
    service: TheService,
    after: Annotated[str, Query(pattern=r"^[^\x00]*$")] = "",
    limit: PageSize = 100,
) -> Images:
    """In order of id."""
    found = gallery.listing(service, name, after, limit + 1)
    more = found[limit - 1].id if len(found) > limit else None
    return Images(images=[Image.of(image, request, name) for image in found[:limit]], next=more)


@routes.get("/{image_id}")
def get_image(name: str, image_id: str, request: Request, service: TheService) -> Image:
    return Image.of(gallery.get(service, name, image_id), request, name)


@routes.put("/{image_id}", responses={201: {"model": Image}}, openapi_extra=_put_body)
async def put_image(
    name: str, image_id: str, request: Request, response: Response, service: TheService
) -> Image:
    """Adds (201) or replaces (200) the image with this id. It is searchable when the answer comes."""
    if bodies.kind_of(request) in (bodies.MULTIPART, bodies.JSON):
        async with bodies.reading(request, NewImage, "max_file_bytes") as body:
            given = body.image.read(), body.name or body.image.name, body.metadata
    else:
        given = await bodies.whole(request, "max_file_bytes"), "", None
    image, is_new = await run_in_threadpool(gallery.put, service, name, image_id, *given)
    request.app.state.ring()
    response.status_code = 201 if is_new else 200
    return Image.of(image, request, name)


@routes.patch("/{image_id}", openapi_extra=bodies.documented(Changes, bodies.JSON))
async def patch_image(name: str, image_id: str, request: Request, service: TheService) -> Image:
    body = await bodies.read(request, Changes)
    return Image.of(
        await run_in_threadpool(gallery.patch, service, name, image_id, body.metadata), request, name
    )


@routes.delete("/{image_id}", status_code=204)
def delete_image(name: str, image_id: str, service: TheService) -> None:
    """Once it has answered, no search returns the image."""
    gallery.delete(service, name, image_id)


@routes.get("/{image_id}/file", response_class=Response, responses=_pictures("image/*"))
def get_file(name: str, image_id: str, request: Request, service: TheService) -> Response:
    """The bytes that were uploaded."""
    image = gallery.get(service, name, image_id)
    response = _picture(request, image, describing.original(service, image.sha256), image.media_type)
    response.headers["Content-Disposition"] = (
        f"inline; filename*=UTF-8''{quote(PurePosixPath(image.name).name)}"
    )
    return response


@routes.get("/{image_id}/thumbnail", response_class=Response, responses=_pictures("image/jpeg"))
def get_thumbnail(name: str, image_id: str, request: Request, service: TheService) -> Response:
    """An upright JPEG of 256 pixels at most, with no EXIF."""
    return _picture(request, *gallery.thumbnail(service, name, image_id), "image/jpeg")


def _picture(request: Request, image: images.Image, data: bytes, media_type: str) -> Response:
    # An id may come to mean another picture, so caches must ask each time.
    tag = f'"{image.sha256[:32]}-{image.page}"'
    headers = {"ETag": tag, "Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}
    if tag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(data, headers=headers, media_type=media_type)
