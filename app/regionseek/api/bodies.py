"""Reading a request's body into a model, alike from JSON, a form or multipart, and within the limits."""

import io
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any, TypeVar
from urllib.parse import parse_qsl

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, ValidationError
from python_multipart.multipart import parse_options_header
from starlette.requests import ClientDisconnect

from regionseek.api.access import caller_of
from regionseek.api.multipart import Parts
from regionseek.api.problems import UnknownField, UnsupportedBody, invalid
from regionseek.documents import parse_json
from regionseek.errors import DiskFull, Invalid
from regionseek.services.archives import File
from regionseek.services.capacity import require_room
from regionseek.services.quota import Quota
from regionseek.settings import Settings

JSON, FORM, MULTIPART = "application/json", "application/x-www-form-urlencoded", "multipart/form-data"
IN_MEMORY_BYTES = 16 << 20
QUICK_BYTES = 256 << 10
# What a body may have beside its files.
SPARE_PARTS = 100
SPARE_BYTES = 1 << 20


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def collections(self) -> Iterable[str]:
        """Those that the caller's key must be good for."""
        return [value for name, value in self if name == "collection"]


M = TypeVar("M", bound=Body)


def kind_of(request: Request) -> str:
    return parse_options_header(request.headers.get("content-type"))[0].decode("latin-1")


@asynccontextmanager
async def reading(request: Request, model: type[M], limit: str = "max_field_bytes") -> AsyncIterator[M]:
    """The body's files can be read until the block ends. `limit` is the setting that bounds multipart."""
    settings: Settings = request.app.state.service.settings
    with SpooledTemporaryFile(IN_MEMORY_BYTES, dir=str(settings.data)) as spool:
        if kind_of(request) == MULTIPART:
            parts = await _received(request, settings, spool, limit)
            fields: Callable[[], dict[str, Any]]
            fields, size = partial(_fields, parts, settings), spool.tell()
        else:
            data = await whole(request, "max_field_bytes")
            fields, size = partial(_parsed, kind_of(request), data), len(data)
        # Many parts, or a manifest of many rows, take too long to read for the event loop.
        slow = size > QUICK_BYTES
        body = (
            await run_in_threadpool(lambda: validated(model, fields()))
            if slow
            else validated(model, fields())
        )
        for collection in body.collections():
            caller_of(request).require_collection(collection)
        yield body


async def read(request: Request, model: type[M]) -> M:
    async with reading(request, model) as body:
        return body


async def whole(request: Request, limit: str) -> bytes:
    return b"".join([chunk async for chunk in _chunks(request, limit, 0)])


def in_memory(name: str, data: bytes) -> File:
    return File(name, len(data), partial(io.BytesIO, data))


def validated(model: type[M], fields: dict[str, Any]) -> M:
    if unknown := [name for name in fields if name not in model.model_fields]:
        raise UnknownField(
            f"Unknown field {unknown[0][:80]!r}. Choose from: {', '.join(model.model_fields)}."
        )
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise invalid(error.errors(include_input=False)) from None


def decoded(data: bytes, what: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeError:
        raise Invalid(f"{what} is not UTF-8 text. Save it as UTF-8, or send a picture as a file.") from None


def documented(model: type[BaseModel], *kinds: str, required: bool = True) -> dict[str, Any]:
    """The `openapi_extra` of a route that reads this model."""
    content = {kind: {"schema": model.model_json_schema()} for kind in kinds}
    return {"requestBody": {"required": required, "content": content}}


async def _chunks(request: Request, limit: str, spare: int) -> AsyncIterator[bytes]:
    check = partial(request.app.state.service.settings.enforce, limit, what="The body's size in bytes")
    check(int(request.headers.get("content-length", 0)) - spare)
    size = 0
    try:
        async for chunk in request.stream():
            size += len(chunk)
            check(size - spare)
            yield chunk
    except ClientDisconnect:
        raise Invalid("The connection closed before the body was complete.") from None


async def _received(request: Request, settings: Settings, spool: IO[bytes], limit: str) -> Parts:
    parts = Parts(spool, parse_options_header(request.headers["content-type"])[1].get(b"boundary", b""))
    try:
        async for chunk in _chunks(request, limit, SPARE_BYTES):
            parts.write(chunk)
            Quota(settings).check(len(parts) - SPARE_PARTS)
            if spool.tell() > IN_MEMORY_BYTES:
                require_room(settings)
        spool.flush()
    except OSError as error:
        raise DiskFull("The upload could not be stored. Is the disk full?") from error
    return parts


def _fields(parts: Parts, settings: Settings) -> dict[str, Any]:
    if len(parts) > settings.max_files:
        Quota(settings).check(parts.count("files"))
    found = list(parts)
    text_bytes = sum(part.content.size for part in found if not part.is_file)
    settings.enforce("max_field_bytes", text_bytes, "The size of the text fields in bytes")
    return _gathered(
        (part.field, part.content if part.is_file else decoded(part.content.read(), repr(part.field[:80])))
        for part in found
    )


def _parsed(kind: str, data: bytes) -> dict[str, Any]:
    if not data:
        return {}
    if kind not in (JSON, FORM, "application/merge-patch+json"):
        raise UnsupportedBody(f"Send the body as {JSON}, {MULTIPART} or {FORM}, not as {kind[:80]!r}.")
    text = decoded(data, "The body")
    # `curl -d` calls everything a form.
    if kind == FORM and not text.lstrip().startswith("{"):
        return _gathered(parse_qsl(text, keep_blank_values=True))
    if not isinstance(fields := parse_json(text, "The body"), dict):
        raise Invalid("The body must be a JSON object.")
    return fields


def _gathered(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated field becomes a list, which only the fields that may repeat accept."""
    values = defaultdict(list)
    for name, value in pairs:
        values[name].append(value)
    return {name: each if len(each) > 1 else each[0] for name, each in values.items()}
