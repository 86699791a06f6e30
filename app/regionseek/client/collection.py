"""One collection: filling it, searching it and looking after it."""

import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

from regionseek.client.connection import Connection, segment
from regionseek.client.images import Images
from regionseek.client.jobs import Jobs, polled
from regionseek.client.pictures import File, Picture, file_of
from regionseek.client.queries import AnyBox, Options, spelt
from regionseek.client.replies import Guess, Hit, Job, Outcome, Summary, Tuning
from regionseek.client.uploads import BATCH_BYTES, BATCH_FILES, Upload, batches, manifest_json
from regionseek.manifests import Line

BATCH_QUERIES = 64


class IngestOptions(TypedDict, total=False):
    metadata: Mapping[str, Any] | None
    source: str | None
    replace: bool
    exclude: Sequence[str]


@dataclass(frozen=True)
class Collection:
    connection: Connection
    name: str

    @property
    def images(self) -> Images:
        return Images(self.connection, self._path)

    def search(
        self,
        image: "Picture | None" = None,
        *,
        image_id: str | None = None,
        text: str | None = None,
        box: AnyBox | None = None,
        page: int | None = None,
        positive: Iterable[str] = (),
        negative: Iterable[str] = (),
        **options: Unpack[Options],
    ) -> list[Hit]:
        """By a picture or an image of the collection, whole or in a box; by text; or by both.

        `positive` and `negative` are the ids of images that are relevant, and of images that are not.
        """
        file = None if image is None else file_of(image)
        query = {"image": file, "image_id": image_id, "text": text, "box": spelt(box), "page": page}
        judged = {"positive": list(positive), "negative": list(negative)}
        return [Hit(**each) for each in self._ask("/search", {**query, **judged, **options})["results"]]

    def search_many(self, images: Iterable[Picture], **options: Unpack[Options]) -> Iterator[Outcome]:
        """An outcome for each picture, in order. One bad picture never fails the others."""
        # Numbered, since namesakes would end a batch.
        numbered = (Upload(image, str(number)) for number, image in enumerate(images))
        for batch in batches(numbered, BATCH_QUERIES, BATCH_BYTES):
            if batch.urls:
                raise TypeError("A query is a picture, not a URL.")
            reply = self._ask("/search/batch", {"images": batch.files, **options})
            yield from (Outcome(**each) for each in reply["searches"])

    def classify(
        self,
        image: "Picture | None" = None,
        *,
        field: str,
        image_id: str | None = None,
        box: AnyBox | None = None,
        page: int | None = None,
        classifier: str | None = None,
        limit: int | None = None,
    ) -> list[Guess]:
        """Labels for a picture or a box on it, best first, learned from a metadata field."""
        picture = {"image": None if image is None else file_of(image), "image_id": image_id, "page": page}
        query = picture | {"box": spelt(box), "field": field, "classifier": classifier, "limit": limit}
        return [Guess(**each) for each in self._ask("/classify", query)["labels"]]

    def ingest(self, pictures: Iterable["Picture | Upload"], **options: Unpack[IngestOptions]) -> list[Job]:
        """Sends pictures, archives and URLs, and waits until they are searchable. See each job's `failed`."""
        return [Jobs(self.connection).wait(job.id) for job in list(self.queue(pictures, **options))]

    def queue(
        self, pictures: Iterable["Picture | Upload"], **options: Unpack[IngestOptions]
    ) -> Iterator[Job]:
        """Sends them as it is iterated, in as many requests as they need, and waits for none."""
        if isinstance(pictures, str | bytes | os.PathLike | io.IOBase) or hasattr(pictures, "__array__"):
            raise TypeError("Give a list of pictures, even of one.")
        for batch in batches(pictures, BATCH_FILES, BATCH_BYTES):
            yield self._submit({"files": batch.files, "urls": batch.urls}, batch.lines, options)

    def queue_archive(
        self, archive: Picture, manifest: Sequence[Line] = (), **options: Unpack[IngestOptions]
    ) -> Job:
        """A zip or tar archive, with a manifest of the files in it."""
        return self._submit({"files": file_of(archive)}, manifest, options)

    def queue_folder(
        self, folder: str, manifest: Sequence[Line] = (), **options: Unpack[IngestOptions]
    ) -> Job:
        """A folder on the service's machine, to be indexed in place."""
        return self._submit({"folder": folder}, manifest, options)

    def find_duplicates(self) -> Job:
        """Starts the job whose result `client.jobs.duplicates` gives."""
        return Job(**self.connection.call("POST", f"{self._path}/duplicates"))

    def jobs(self, limit: int | None = None) -> list[Job]:
        """The newest first."""
        reply = self.connection.call("GET", f"{self._path}/jobs", query={"limit": limit})
        return [Job(**each) for each in reply["jobs"]]

    def create(self, profile: str | None = None) -> Summary:
        body = {"name": self.name, "profile": profile}
        return Summary(**self.connection.call("POST", "/collections", json=body))

    def summary(self) -> Summary:
        return Summary(**self.connection.call("GET", self._path))

    def refit(self, profile: str | None = None) -> Summary:
        """Starts to fit the vocabularies again, or to move to another profile."""
        return Summary(**self.connection.call("POST", f"{self._path}/refit", json={"profile": profile}))

    def tune(self, field: str) -> Tuning:
        """Learns the systems' weights from a metadata field. The service keeps them if they do better."""
        return Tuning(**self.connection.call("POST", f"{self._path}/tune", json={"field": field}))

    def clear_tuning(self) -> None:
        self.connection.send("DELETE", f"{self._path}/tune")

    def wait(self, timeout: float | None = None) -> Summary:
        """Until no ingest or refit is due or running, or until a refit meets an `obstacle`."""
        return polled(
            self.summary, lambda summary: summary.state == "ready" or bool(summary.obstacle), timeout
        )

    def delete(self) -> None:
        self.connection.send("DELETE", self._path)

    @property
    def _path(self) -> str:
        return f"/collections/{segment(self.name)}"

    def _ask(self, path: str, fields: dict[str, Any]) -> Any:
        # As a tuple it travels as JSON, and so an empty list is not lost.
        if isinstance(fields.get("systems"), list):
            fields["systems"] = tuple(fields["systems"])
        return self.connection.call("POST", path, form=fields | {"collection": self.name}, repeatable=True)

    def _submit(self, pictures: dict[str, Any], lines: Sequence[Line], options: IngestOptions) -> Job:
        manifest = File("manifest.json", json.dumps(manifest_json(lines)).encode()) if lines else None
        form = {**pictures, **options, "collection": self.name, "manifest": manifest}
        if not isinstance(exclude := options.get("exclude", ()), str):
            form["exclude"] = list(exclude)
        return Job(**self.connection.call("POST", "/ingest", form=form))
