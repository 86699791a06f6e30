"""`/collections/{name}/tune`"""

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from regionseek.api import bodies, fields
from regionseek.api.routing import TheService, router
from regionseek.services import tuning

routes = router("collections", "/collections/{name}/tune")


class Labels(bodies.Body):
    field: fields.Label = Field(
        description="A metadata field. Images that share a value are relevant to each other.",
        examples=["kind"],
    )


class Tuning(BaseModel):
    queries: int = Field(description="How many of the labelled images were asked with.", examples=[200])
    current_map: float = Field(description="Mean average precision with the weights as they were.")
    tuned_map: float = Field(
        description="The same with learned weights, on queries held out of the learning."
    )
    weights: dict[str, float] = Field(description="By system, learned from all the queries.")
    stored: bool = Field(description="They did better, so searches now use them.")


@routes.post("", openapi_extra=bodies.documented(Labels, bodies.JSON))
async def tune_collection(name: str, request: Request, service: TheService) -> Tuning:
    """Learns the systems' weights from labels, and stores them only if they do better on held-out queries."""
    body = await bodies.read(request, Labels)
    found = await run_in_threadpool(tuning.tune, service, name, body.field)
    return Tuning(**vars(found), stored=found.better)


@routes.delete("", status_code=204)
def clear_tuning(name: str, service: TheService) -> None:
    """Goes back to the profile's weights."""
    tuning.clear(service, name)
