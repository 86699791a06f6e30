"""What all routes share."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from fastapi.dependencies.utils import get_flat_params

from regionseek.api.problems import RESPONSES, UnknownField
from regionseek.errors import Invalid
from regionseek.services.service import Service

MAX_LIMIT = 10_000


async def _service(request: Request) -> Service:
    return request.app.state.service


async def _refuse_unknown_parameters(request: Request) -> None:
    """So that a typo never widens a search or a delete."""
    if request.query_params:
        declared = get_flat_params(request.scope["route"].dependant)
        valid = [each.alias for each in declared if each.name not in request.path_params]
        if unknown := [name for name in request.query_params if name not in valid]:
            advice = f"Choose from: {', '.join(valid)}." if valid else "This call takes none."
            raise UnknownField(f"Unknown query parameter {unknown[0][:80]!r}. {advice}")
        if repeated := [name for name in valid if len(request.query_params.getlist(name)) > 1]:
            raise Invalid(f"Give the query parameter {repeated[0]!r} only once.")


async def _admit(request: Request) -> None:
    # A signature stands in for a key, and the thumbnail's route checks it.
    if not (request.scope["route"].name == "get_thumbnail" and "signature" in request.query_params):
        request.state.caller = await request.app.state.gate.admit(request)


def router(tag: str, prefix: str = "", *, public: bool = False) -> APIRouter:
    checks: list[Callable] = [] if public else [_admit]
    checks.append(_refuse_unknown_parameters)
    return APIRouter(prefix=prefix, tags=[tag], responses=RESPONSES, dependencies=list(map(Depends, checks)))


TheService = Annotated[Service, Depends(_service)]
PageSize = Annotated[int, Query(ge=1, le=MAX_LIMIT, description="The most entries in this page.")]
