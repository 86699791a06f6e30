"""Which image a described item becomes: a new one, a replacement, or none."""

from dataclasses import dataclass, field, replace

from regionseek.errors import Conflict
from regionseek.services import names
from regionseek.services.indexing import Entry, Writer
from regionseek.services.intake import ALREADY_INDEXED
from regionseek.services.originals import Original
from regionseek.storage import images
from regionseek.storage.images import Image, Metadata
from regionseek.storage.items import Item
from regionseek.storage.pictures import Content


class IdTaken(Conflict):
    code = "id_taken"


@dataclass
class Plan:
    """What one transaction adds and removes."""

    writer: Writer
    entries: dict[str, Entry] = field(default_factory=dict)
    removed: dict[int, Image] = field(default_factory=dict)
    later_pages: list[Item] = field(default_factory=list)

    def place(self, item: Item, original: Original) -> Item:
        """The item as it ends."""
        content, versions = original.content, self._versions(item)
        item = replace(item, image_id=self._id(item, content, versions))
        image_id, old = str(item.image_id), self._existing(str(item.image_id))
        taken = self.entries.get(image_id) or (None if item.replace else old)
        if taken and taken.content != content:
            return item.failed(
                IdTaken(f"Another picture has the id {image_id!r}. Send replace=true to replace it.")
            )
        self._queue_later_pages(item, original)
        if taken:
            return item.skipped(*ALREADY_INDEXED)
        for version in filter(None, [old, *versions]):
            self._retire(version, content, image_id)
        before = old or next(iter(versions), None)
        metadata = _metadata(item, before.metadata if before else {})
        source = item.source or (old.source if old else None)
        entry = Entry(image_id, item.name, content, metadata, source, original.location, original.stamp)
        if old and entry == Entry(
            old.id, old.name, old.content, old.metadata, old.source, old.location, old.stamp
        ):
            return item.skipped(*ALREADY_INDEXED)
        self.entries[image_id] = entry
        self.removed |= {old.key: old} if old else {}
        return replace(item, state="indexed")

    def _existing(self, image_id: str) -> Image | None:
        return images.by_ids(self.writer.connection, self.writer.collection.id, [image_id]).get(image_id)

    def _versions(self, item: Item) -> list[Image]:
        """When replacing, a source's file is known by its name, whatever its bytes."""
        if not (item.replace and item.source) or item.page:
            return []
        found = images.namesakes(self.writer.connection, self.writer.collection.id, item.source, item.name)
        return [image for image in found if image.page == 0]

    def _id(self, item: Item, content: Content, versions: list[Image]) -> str:
        if item.id_given:
            return str(item.image_id)
        if versions:
            return max(versions, key=lambda image: image.content == content).id
        usual = names.default_image_id(item.name, content.sha256)
        holder = self._existing(usual)
        # Its holder may have been given other bytes since, or belong to a source that could prune it.
        foreign = holder and item.replace and item.source and holder.source not in (None, item.source)
        if holder and (holder.content != content or foreign):
            return names.default_image_id(f"{item.source}:{item.name}", content.sha256)
        return usual

    def _retire(self, old: Image, content: Content, image_id: str) -> None:
        """Removes those of an older version's pages that the new version will not replace."""
        if old.page == 0:
            kept = self.writer.described[content].pages if old.id == image_id else 0
            pages = images.pages_with(self.writer.connection, old)
            self.removed |= {image.key: image for image in pages if image.page >= kept}

    def _queue_later_pages(self, item: Item, original: Original) -> None:
        read = replace(item, sha256=original.content.sha256, location=original.location, stamp=original.stamp)
        self.later_pages += [
            replace(read, page=page, image_id=names.page_id(str(item.image_id), page), id_given=True)
            for page in range(1, self.writer.described[original.content].pages)
        ]


def _metadata(item: Item, before: Metadata) -> Metadata:
    """A source's file is the same thing in a new version, so what was added to it by hand stays."""
    if item.metadata is None:
        return before
    return before | item.metadata if item.source else item.metadata
