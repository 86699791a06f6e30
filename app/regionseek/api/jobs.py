"""`/ingest` and `/jobs`"""

import asyncio
from typing import Annotated, Self

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from regionseek.api import bodies
from regionseek.api.fields import CollectionField, FilesField, JsonField
from regionseek.api.routing import PageSize, TheService, router
from regionseek.services import ingest
from regionseek.services.manifest import Manifest
from regionseek.services.names import DEFAULT_COLLECTION
from regionseek.services.service import Service
from regionseek.storage import jobs
from regionseek.storage.queue import ItemState

routes = router("ingest")

POLL_SECONDS = 0.025


class Upload(BaseModel):
    model_config = ConfigDict(extra="forbid")

    files: FilesField = Field(description="Pictures, and zip or tar archives of them.")
    collection: CollectionField = DEFAULT_COLLECTION
    metadata: JsonField = Field(
        None,
        description="A JSON object for every file, or an object of such objects by file name.",
        examples=['{"shelf": "B4"}'],
    )


class Job(BaseModel):
    id: str = Field(examples=["5f0c1c6e9d2a4b7f8e3a1d20"])
    collection: str = Field(examples=["shop"])
    state: jobs.JobState = Field(description="`failed` only if every file failed.")
    total: int = Field(examples=[100])
    indexed: int = Field(description="These are searchable.", examples=[97])
    failed: int = Field(examples=[1])
    skipped: int = Field(description="Not pictures, or in the collection already.", examples=[2])
    obstacle: str | None = Field(description="What holds the job up. It goes on by itself.", examples=[None])

    @classmethod
    def of(cls, job: jobs.Job) -> Self:
        return cls.model_validate(job, from_attributes=True)


class Reason(BaseModel):
    code: str = Field(examples=["damaged_image"])
    detail: str = Field(examples=["The JPEG file is damaged or cut short."])


class Item(BaseModel):
    name: str = Field(examples=["IMG_0001.jpg"])
    state: ItemState
    image_id: str | None = Field(description="Null if it failed or is no picture.")
    error: Reason | None = Field(description="Why it failed or was skipped.")

    @classmethod
    def of(cls, item: jobs.Item) -> Self:
        error = Reason(code=item.code, detail=item.detail or "") if item.code else None
        image_id = None if item.state == "failed" else item.image_id
        return cls(name=item.name, state=item.state, image_id=image_id, error=error)


class Items(BaseModel):
    items: list[Item]
    next: int | None = Field(description="The next page's `after`; null on the last page.")


Wait = Annotated[bool, Query(description="Answer when the job ends, or meets an `obstacle`.")]


@routes.post("/ingest", status_code=202, openapi_extra=bodies.documented(Upload, bodies.MULTIPART))
async def ingest_files(request: Request, response: Response, service: TheService, wait: Wait = False) -> Job:
    """Queues pictures. Once it has answered, they survive a crash. One bad file never fails the others."""
    async with bodies.reading(request, Upload, "max_upload_bytes") as body:
        manifest = Manifest() if body.metadata is None else Manifest.of(body.metadata)
        job = await run_in_threadpool(ingest.ingest, service, body.collection, body.files, manifest)
    request.app.state.ring()
    response.headers["Location"] = f"{request.scope['root_path']}/jobs/{job.id}"
    return Job.of(await _awaited(request, service, job) if wait else job)


@routes.get("/jobs/{job_id}")
async def get_job(job_id: str, request: Request, service: TheService, wait: Wait = False) -> Job:
    job = await run_in_threadpool(ingest.job, service, job_id)
    return Job.of(await _awaited(request, service, job) if wait else job)


@routes.get("/jobs/{job_id}/items")
def list_items(
    job_id: str,
    service: TheService,
    state: ItemState | None = None,
    after: Annotated[int, Query(ge=0, lt=2**63)] = 0,
    limit: PageSize = 1000,
) -> Items:
    """Each file's fate, in the order of the upload."""
    found = list(ingest.job_items(service, job_id, state, after, limit + 1).items())
    more = found[limit - 1][0] if len(found) > limit else None
    return Items(items=[Item.of(item) for _, item in found[:limit]], next=more)


async def _awaited(request: Request, service: Service, job: jobs.Job) -> jobs.Job:
    while not (job.ended or job.obstacle or await request.is_disconnected()):
        await asyncio.sleep(POLL_SECONDS)
        job = await run_in_threadpool(ingest.job, service, job.id)
    return job
