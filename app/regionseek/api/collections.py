"""`/collections`"""

from typing import Literal

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from regionseek.api import bodies
from regionseek.api.access import caller_of
from regionseek.api.fields import CollectionField
from regionseek.api.routing import TheService, router
from regionseek.profiles.profile import profile_names
from regionseek.services import catalogue

routes = router("collections", "/collections")

PROFILES = f"One of {', '.join(profile_names())}, or one of the operator's own."


class NewCollection(bodies.Body):
    name: CollectionField = Field(examples=["shop"])
    profile: str | None = Field(
        None, description=f"{PROFILES} By default the service's.", examples=profile_names()
    )

    def collections(self) -> list[str]:
        return [self.name]


class Refit(bodies.Body):
    profile: str | None = Field(None, description=f"Move to this profile. {PROFILES}", examples=["classic"])


class Collection(BaseModel):
    name: str = Field(examples=["shop"])
    profile: str = Field(description="The profile that answers searches.", examples=["classic"])
    images: int = Field(description="How many are searchable.", examples=[1200])
    systems: list[str] = Field(description="What `systems` and `weights` may name.")
    text: bool = Field(description="Whether it can be searched by text.")
    tuned_weights: dict[str, float] | None = Field(
        description="By system, in place of the profile's, if tuning stored any.", examples=[None]
    )
    state: Literal["ready", "ingesting", "refitting"] = Field(description="Searches work in every state.")
    next_profile: str | None = Field(description="The profile that it is moving to, if any.", examples=[None])
    obstacle: str | None = Field(description="What holds a refit up. It goes on by itself.", examples=[None])


class Collections(BaseModel):
    collections: list[Collection]


@routes.post("", status_code=201, openapi_extra=bodies.documented(NewCollection, bodies.JSON))
async def create_collection(request: Request, service: TheService) -> Collection:
    """Needed only to choose a profile: `/ingest` creates a missing collection."""
    body = await bodies.read(request, NewCollection)
    return Collection(**vars(await run_in_threadpool(catalogue.create, service, body.name, body.profile)))


@routes.get("")
def list_collections(request: Request, service: TheService) -> Collections:
    seen = [each for each in catalogue.summaries(service) if caller_of(request).sees(each.name)]
    return Collections(collections=[Collection(**vars(each)) for each in seen])


@routes.get("/{name}")
def get_collection(name: str, service: TheService) -> Collection:
    return Collection(**vars(catalogue.summary(service, name)))


@routes.delete("/{name}", status_code=204)
def delete_collection(name: str, service: TheService) -> None:
    """Deletes its images and its jobs too."""
    catalogue.delete(service, name)


@routes.post(
    "/{name}/refit", status_code=202, openapi_extra=bodies.documented(Refit, bodies.JSON, required=False)
)
async def refit_collection(name: str, request: Request, service: TheService) -> Collection:
    """Fits the vocabularies again, or moves to another profile. The collection answers meanwhile."""
    body = await bodies.read(request, Refit)
    summary = await run_in_threadpool(catalogue.refit, service, name, body.profile)
    request.app.state.ring()
    return Collection(**vars(summary))
