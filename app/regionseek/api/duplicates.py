"""Finding a collection's duplicates."""

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from regionseek.api.jobs import Job, Wait, started
from regionseek.api.replies import Image
from regionseek.api.routing import TheService, router
from regionseek.services import duplicates
from regionseek.tables import write_rows

routes = router("duplicates")

COLUMNS = ("group", "id", "name", "page", "width", "height", "sha256")


class Groups(BaseModel):
    groups: list[list[Image]] = Field(description="The largest group first, and in each the largest image.")


@routes.post("/collections/{name}/duplicates", status_code=202)
async def find_duplicates(
    name: str, request: Request, response: Response, service: TheService, wait: Wait = False
) -> Job:
    """Starts a job that groups the images that are the same picture, edited or not. It deletes nothing."""
    return await started(request, response, await run_in_threadpool(duplicates.start, service, name), wait)


@routes.get("/jobs/{job_id}/duplicates")
def get_duplicates(job_id: str, request: Request, service: TheService) -> Groups:
    """What the job has found so far, without images that have since been deleted."""
    job, groups = duplicates.groups(service, job_id)
    return Groups(groups=[[Image.of(image, request, job.collection) for image in group] for group in groups])


@routes.get(
    "/jobs/{job_id}/duplicates.csv",
    response_class=Response,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def export_duplicates(job_id: str, service: TheService) -> Response:
    """A row an image. A cell that a spreadsheet would run as a formula starts with an apostrophe."""
    rows = [
        (number, image.id, image.name, image.page + 1, image.width, image.height, image.sha256)
        for number, group in enumerate(duplicates.groups(service, job_id)[1], 1)
        for image in group
    ]
    headers = {"Content-Disposition": 'attachment; filename="duplicates.csv"'}
    # Without the byte order mark, Excel takes UTF-8 for a local code page.
    return Response(write_rows([COLUMNS, *rows]).encode("utf-8-sig"), headers=headers, media_type="text/csv")
