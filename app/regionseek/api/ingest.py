"""`/ingest`"""

from typing import Self

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, model_validator

from regionseek.api import bodies
from regionseek.api.access import caller_of
from regionseek.api.fields import (
    CollectionField,
    FilesField,
    JsonField,
    Label,
    ManifestField,
    Text,
    TextsField,
)
from regionseek.api.jobs import Job, Wait, started
from regionseek.api.routing import TheService, router
from regionseek.services import ingest, names
from regionseek.services.capacity import require_room

routes = router("ingest")


class Upload(bodies.Body):
    files: FilesField = Field([], description="Pictures, and zip or tar archives of them.")
    urls: TextsField = Field([], description="Pictures for the service to download, from public addresses.")
    folder: Text | None = Field(None, description="A folder within REGIONSEEK_FOLDERS, to index in place.")
    exclude: TextsField = Field([], description="Globs for what to leave out of a folder or an archive.")
    collection: CollectionField = names.DEFAULT_COLLECTION
    metadata: JsonField = Field(
        None,
        description="A JSON object for every file, or an object of such objects by file name.",
        examples=['{"shelf": "B4"}'],
    )
    manifest: ManifestField = Field([], description="CSV or JSON rows: `file`, perhaps `id`, and metadata.")
    source: Label | None = Field(None, description="Where these files live. By default `folder`, or none.")
    replace: bool = Field(
        False, description="Replace an image with the same id, or the same source and name."
    )

    @model_validator(mode="after")
    def _has_pictures(self) -> Self:
        if not (self.files or self.urls or self.folder):
            raise ValueError("Send files, urls or a folder")
        return self


_body = bodies.documented(Upload, bodies.MULTIPART, bodies.JSON)


@routes.post("/ingest", status_code=202, openapi_extra=_body)
async def ingest_files(request: Request, response: Response, service: TheService, wait: Wait = False) -> Job:
    """Queues pictures. Once it has answered, they survive a crash. One bad file never fails the others."""
    require_room(service.settings)
    async with bodies.reading(request, Upload, "max_upload_bytes") as body:
        if body.folder:
            # The listed folders belong to no one collection.
            caller_of(request).require_everything()
        job = await run_in_threadpool(ingest.ingest, service, ingest.Ingest(**dict(body)))
    return await started(request, response, job, wait)
