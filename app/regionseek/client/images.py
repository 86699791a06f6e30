"""One collection's images."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from regionseek.box import Box
from regionseek.client.connection import Connection, segment
from regionseek.client.pictures import Picture, file_of
from regionseek.client.queries import AnyBox, Filter, MatchKind, spelt
from regionseek.client.replies import Deleted, Image, Stored

MOST_IDS = 10_000


@dataclass(frozen=True)
class Images:
    connection: Connection
    collection_path: str

    def __iter__(self) -> Iterator[Image]:
        return self.where()

    def where(
        self, filter: Filter | None = None, *, source: str | None = None, page_size: int = 1000
    ) -> Iterator[Image]:
        """In order of id, fetched a page at a time."""
        only = None if filter is None else json.dumps(filter)
        path = f"{self.collection_path}/images"
        found = self.connection.pages(path, "images", filter=only, source=source, limit=page_size)
        return (Image(**each) for each in found)

    def get(self, image_id: str) -> Image:
        return Image(**self.connection.call("GET", self._path(image_id)))

    def put(
        self,
        image_id: str,
        picture: Picture,
        *,
        name: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        search: bool = False,
        match: MatchKind | None = None,
        min_confidence: float | None = None,
        limit: int | None = None,
    ) -> Stored:
        """Adds or replaces an image, which is then searchable. `search` fills the reply's `matches`."""
        query = {"search": search, "match": match, "min_confidence": min_confidence, "limit": limit}
        form = {"image": file_of(picture, name), "metadata": metadata}
        return Stored(
            **self.connection.call("PUT", self._path(image_id), query=query, form=form, repeatable=True)
        )

    def patch(self, image_id: str, metadata: Mapping[str, Any]) -> Image:
        """Merges these fields into the image's metadata. None removes one."""
        body = {"metadata": metadata}
        return Image(**self.connection.call("PATCH", self._path(image_id), json=body, repeatable=True))

    def delete(self, image_id: str) -> None:
        self.connection.send("DELETE", self._path(image_id))

    def delete_many(self, ids: Sequence[str], *, dry_run: bool = False) -> Deleted:
        """Passes over ids that the collection lacks. Each 10,000 go in one step."""
        if isinstance(ids, str):
            raise TypeError("ids is a list of ids.")
        starts = range(0, len(ids), MOST_IDS)
        parts = [self._delete({"ids": list(ids[at : at + MOST_IDS])}, dry_run) for at in starts]
        return Deleted(
            matched=sum(part.matched for part in parts),
            deleted=sum(part.deleted for part in parts),
            ids=[each for part in parts for each in part.ids],
        )

    def delete_where(self, filter: Filter, *, dry_run: bool = False) -> Deleted:
        return self._delete({"filter": filter}, dry_run)

    def file(self, image_id: str) -> bytes:
        """The bytes that were indexed."""
        return self.connection.send("GET", f"{self._path(image_id)}/file").content

    def thumbnail(self, image_id: str) -> bytes:
        return self.connection.send("GET", f"{self._path(image_id)}/thumbnail").content

    def preview(self, image_id: str, *, box: AnyBox | None = None, size: int | None = None) -> bytes:
        """The image, or a box of it, as an upright JPEG."""
        query = {"box": spelt(box), "size": size}
        return self.connection.send("GET", f"{self._path(image_id)}/preview", query=query).content

    def regions(self, image_id: str) -> dict[str, list[Box]]:
        """By extractor."""
        regions = self.connection.call("GET", f"{self._path(image_id)}/regions")["regions"]
        return {
            name: [Box(b["x"], b["y"], b["width"], b["height"]) for b in boxes]
            for name, boxes in regions.items()
        }

    def _delete(self, which: dict[str, Any], dry_run: bool) -> Deleted:
        body = which | {"dry_run": dry_run}
        return Deleted(
            **self.connection.call("POST", f"{self.collection_path}/delete", json=body, repeatable=dry_run)
        )

    def _path(self, image_id: str) -> str:
        return f"{self.collection_path}/images/{segment(image_id)}"
