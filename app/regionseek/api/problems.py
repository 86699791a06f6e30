"""Every error as RFC 9457 `application/problem+json`."""

import json
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from regionseek import errors
from regionseek.api.access import RateLimited, Unauthorized, caller_of
from regionseek.api.origins import Forbidden
from regionseek.services.catalogue import UnknownCollection

MEDIA_TYPE = "application/problem+json"
LISTED_ERRORS = 5


class UnsupportedBody(errors.Problem):
    code = "unsupported_media_type"


class UnknownField(errors.Invalid):
    code = "unknown_field"


STATUSES: Mapping[type, int] = {
    Unauthorized: 401,
    Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    UnsupportedBody: 415,
    errors.Invalid: 422,
    RateLimited: 429,
    errors.Unavailable: 503,
    errors.DiskFull: 507,
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str = Field(examples=["Unprocessable Entity"])
    status: int = Field(examples=[422])
    code: str = Field(description="Stable, for programs.", examples=["bad_box"])
    detail: str = Field(
        description="What to change, for people.",
        examples=["The box 900,0,50,50 has no area inside the image, which is 640 x 480 pixels."],
    )


_content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "The request must change.", "content": _content},
    503: {"description": "Try again after `Retry-After` seconds.", "content": _content},
    507: {"description": "The disk is nearly full.", "content": _content},
}


def reply(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    problem = Problem.model_construct(
        title=HTTPStatus(status).phrase, status=status, code=code, detail=detail
    )
    # json, because it can escape the unpaired surrogates of a caller's text.
    return Response(json.dumps(vars(problem)), status, headers, MEDIA_TYPE)


def reply_to(request: Request, problem: errors.Problem) -> Response:
    status = next(STATUSES[kind] for kind in type(problem).__mro__ if kind in STATUSES)
    headers = {"WWW-Authenticate": "Bearer"} if isinstance(problem, Unauthorized) else {}
    if isinstance(problem, errors.Unavailable):
        headers["Retry-After"] = str(problem.retry_seconds)
    return reply(status, problem.code, detail_of(request, problem), headers)


def detail_of(request: Request, problem: errors.Problem) -> str:
    """A key for some collections must not learn the names of the others."""
    if isinstance(problem, UnknownCollection) and caller_of(request).collections is not None:
        return "This collection does not exist yet: send pictures to /ingest."
    return str(problem)


def invalid(faults: Sequence[Mapping[str, Any]]) -> errors.Invalid:
    """From pydantic's list of errors."""
    sentences = []
    for fault in faults[:LISTED_ERRORS]:
        place = ".".join(str(part)[:80] for part in fault["loc"] if part not in ("query", "path"))
        message = fault["msg"].removeprefix("Value error, ").rstrip(".")
        sentences.append(f"{place}: {message}." if place else f"{message}.")
    return errors.Invalid(" ".join(sentences))


def install(app: FastAPI) -> None:
    @app.exception_handler(errors.Problem)
    async def ours(request: Request, problem: errors.Problem) -> Response:
        return reply_to(request, problem)

    @app.exception_handler(RequestValidationError)
    async def parameters(request: Request, error: RequestValidationError) -> Response:
        return reply_to(request, invalid(error.errors()))

    @app.exception_handler(HTTPException)
    async def routing(request: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        detail = f"{error.detail}: {request.method} {request.url.path[:200]}. The calls are listed at /docs."
        return reply(error.status_code, code, detail, error.headers)

    describe = app.openapi

    def with_problem() -> dict[str, Any]:
        schema = describe()
        schema["components"]["schemas"]["Problem"] = Problem.model_json_schema()
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"key": []}, {}]
        return schema

    app.openapi = with_problem  # type: ignore[method-assign]
