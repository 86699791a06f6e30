"""`/health` and `/ready`"""

from typing import Literal

from pydantic import BaseModel

from regionseek.api.routing import TheService, router

routes = router("probes")


class Status(BaseModel):
    status: Literal["ok"] = "ok"


@routes.get("/health")
async def health() -> Status:
    """The process is alive."""
    return Status()


@routes.get("/ready")
def ready(service: TheService) -> Status:
    """The database answers. It never waits for a refit or a download."""
    service.database.ping()
    return Status()
