"""`/jobs`"""

import asyncio
from datetime import datetime
from typing import Annotated, Self

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from regionseek.api.routing import PageSize, TheService, router
from regionseek.services import progress
from regionseek.storage import items, jobs
from regionseek.storage.items import ItemState, JobKind

routes = router("jobs")

POLL_SECONDS = 0.025


class Job(BaseModel):
    id: str = Field(examples=["5f0c1c6e9d2a4b7f8e3a1d20"])
    collection: str = Field(examples=["shop"])
    kind: JobKind
    created_at: datetime
    state: jobs.JobState = Field(description="`failed` only if every file failed.")
    total: int = Field(examples=[100])
    indexed: int = Field(description="These are searchable; or, for duplicates, examined.", examples=[97])
    failed: int = Field(examples=[1])
    skipped: int = Field(description="Not pictures, or in the collection already.", examples=[2])
    cancelled: int = Field(examples=[0])
    obstacle: str | None = Field(description="What holds the job up. It goes on by itself.", examples=[None])

    @classmethod
    def of(cls, job: jobs.Job) -> Self:
        return cls.model_validate(job, from_attributes=True)


class Jobs(BaseModel):
    jobs: list[Job]


class Reason(BaseModel):
    code: str = Field(examples=["damaged_image"])
    detail: str = Field(examples=["The JPEG file is damaged or cut short."])


class Item(BaseModel):
    name: str = Field(examples=["IMG_0001.jpg"])
    page: int = Field(description="Each page of a multi-page TIFF is an item.", examples=[1])
    state: ItemState
    image_id: str | None = Field(description="Null if it failed or is no picture.")
    error: Reason | None = Field(description="Why it failed or was skipped.")

    @classmethod
    def of(cls, item: items.Item) -> Self:
        error = Reason(code=item.code, detail=item.detail or "") if item.code else None
        image_id = None if item.state == "failed" else item.image_id
        return cls(name=item.name, page=item.page + 1, state=item.state, image_id=image_id, error=error)


class Items(BaseModel):
    items: list[Item]
    next: int | None = Field(description="The next page's `after`; null on the last page.")


Wait = Annotated[bool, Query(description="Answer when the job ends, or meets an `obstacle`.")]


@routes.get("/collections/{name}/jobs")
def list_jobs(name: str, service: TheService, limit: PageSize = 100) -> Jobs:
    """The newest first."""
    return Jobs(jobs=[Job.of(job) for job in progress.newest(service, name, limit)])


@routes.get("/jobs/{job_id}")
async def get_job(job_id: str, request: Request, service: TheService, wait: Wait = False) -> Job:
    return await _awaited(request, await run_in_threadpool(progress.job, service, job_id), wait)


@routes.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: str, service: TheService) -> Job:
    """What is indexed stays. Once it has answered, nothing more is."""
    return Job.of(progress.cancel(service, job_id))


@routes.post("/jobs/{job_id}/retry", status_code=202)
async def retry_job(
    job_id: str, request: Request, response: Response, service: TheService, wait: Wait = False
) -> Job:
    """Queues its failed and cancelled items again."""
    return await started(request, response, await run_in_threadpool(progress.retry, service, job_id), wait)


@routes.get("/jobs/{job_id}/items")
def list_items(
    job_id: str,
    service: TheService,
    state: ItemState | None = None,
    after: Annotated[int, Query(ge=0, lt=2**63)] = 0,
    limit: PageSize = 1000,
) -> Items:
    """Each file's fate, in the order of the upload."""
    found = list(progress.items(service, job_id, state, after, limit + 1).items())
    more = found[limit - 1][0] if len(found) > limit else None
    return Items(items=[Item.of(item) for _, item in found[:limit]], next=more)


async def started(request: Request, response: Response, job: jobs.Job, wait: bool) -> Job:
    request.app.state.ring()
    response.headers["Location"] = f"{request.scope['root_path']}/jobs/{job.id}"
    return await _awaited(request, job, wait)


async def _awaited(request: Request, job: jobs.Job, wait: bool) -> Job:
    while wait and not (job.ended or job.obstacle or await request.is_disconnected()):
        await asyncio.sleep(POLL_SECONDS)
        job = await run_in_threadpool(progress.job, request.app.state.service, job.id)
    return Job.of(job)
