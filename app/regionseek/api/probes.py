"""`/health`, `/ready` and `/metrics`"""

from typing import Literal

from fastapi import Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from regionseek.api.access import caller_of
from regionseek.api.routing import TheService, router
from regionseek.services.pairing import require_ready

routes = router("probes", public=True)
private_routes = router("probes")


class Status(BaseModel):
    status: Literal["ok"] = "ok"


@routes.get("/health")
async def health() -> Status:
    """The process is alive."""
    return Status()


@routes.get("/ready")
def ready(service: TheService) -> Status:
    """The database and the store answer. It never waits for a refit or a download."""
    require_ready(service.database, service.store)
    if service.milvus:
        service.milvus.confirm()
    return Status()


@private_routes.get("/metrics", response_class=PlainTextResponse)
def get_metrics(request: Request, service: TheService) -> PlainTextResponse:
    """For Prometheus."""
    caller_of(request).require_everything()
    return PlainTextResponse(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
