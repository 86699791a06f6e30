"""One run of `regionseek ingest`, from surveyed paths to its report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regionseek.cli import output
from regionseek.cli.ingesting import pruning, sync
from regionseek.cli.ingesting.digests import Digests, remembering
from regionseek.cli.ingesting.labels import labelled
from regionseek.cli.ingesting.report import Failure, Report
from regionseek.cli.ingesting.survey import Entry, Origin
from regionseek.cli.progress import awaited, bar, tracked
from regionseek.client import Client, Collection, Conflict, Image, Job, NotFound, Upload
from regionseek.client.collection import IngestOptions
from regionseek.filenames import storable
from regionseek.manifests import BadManifest, Line, matched

UNREADABLE = (
    "unreadable",
    "It cannot be read: check its permissions, and that it is a regular file or a folder.",
)
STRAY = "missing_file", "The manifest names this file, and none of the paths holds such a picture."


@dataclass
class Run:
    client: Client
    collection: Collection
    options: IngestOptions
    lines: Sequence[Line]
    report: Report = field(default_factory=Report)
    _held: dict[str | None, list[Image]] = field(default_factory=dict)

    def use_profile(self, profile: str) -> None:
        try:
            self.collection.create(profile)
        except Conflict:
            summary = self.collection.summary()
            if (own := summary.next_profile or summary.profile) != profile:
                raise Conflict(
                    f"The collection {summary.name!r} has the profile {own!r}. To move it, run "
                    f"`regionseek reindex --collection {summary.name} --profile {profile}`."
                ) from None

    def in_place(self, folder: str, source: str | None, syncing: bool) -> None:
        job = self.collection.queue_folder(folder, self.lines, **self._from(source))
        self.report.count(self.client, awaited(self.client, [job], "Indexing"))
        if syncing and any(line.columns for line in self.lines):
            self._clear_emptied(self._images(source or storable(folder)))

    def upload(self, origins: Sequence[Origin], syncing: bool) -> None:
        labels = labelled(origins, self.lines, self.options["exclude"])
        self.report.failures += [Failure(line.file, *STRAY) for line in labels.strays]
        jobs = []
        for origin in labels.origins:
            self.report.skipped += len(origin.of_kind("other", "clutter", "excluded"))
            self.report.failures += [
                Failure(e.name or str(e.location), *UNREADABLE) for e in origin.of_kind("unreadable")
            ]
            if syncing and origin.root:
                with remembering(origin.root) as digests:
                    jobs += self._send(self._changed(origin, digests), origin.source, digests)
            else:
                jobs += self._send(origin.of_kind("picture", "url"), origin.source)
                jobs += self._send_archives(origin, labels.packed)
        self.report.count(self.client, awaited(self.client, jobs, "Indexing"))

    def prune(self, origins: Sequence[Origin], yes: bool) -> None:
        # A renamed file takes its id along, so what is gone is known only once the jobs have ended.
        if self.report.jobs:
            self._held.clear()
        gone = [image for origin in origins for image in self._gone(origin)]
        if gone:
            output.note("The files of these images are gone:")
            output.sample([output.titled(image) for image in gone], len(gone))
            output.confirm(f"Delete {output.counted(len(gone), 'image')} from {self.collection.name}?", yes)
            self.report.pruned = self.collection.images.delete_many([image.id for image in gone]).deleted

    def _gone(self, origin: Origin) -> list[Image]:
        gone, spared = pruning.gone(origin, self._images(origin.source), self.options["exclude"]), set[str]()
        for folder, images in pruning.unmounted(origin.root, gone).items() if origin.root else ():
            output.note(
                f"{folder} is empty, as if it were not mounted, so its {len(images):,} images stay. "
                "To prune them, remove that folder."
            )
            spared.update(image.id for image in images)
        return [image for image in gone if image.id not in spared]

    def _clear_emptied(self, held: Sequence[Image]) -> None:
        """The service has applied the rows, but to replace an image never removes a field."""
        with suppress(BadManifest):  # No row's file may have been indexed.
            rows, common = matched(self.lines, {i.name for i in held})[0], self.options["metadata"] or {}
            self._patch({i.id: sync.emptied(rows[i.name], i, common) for i in held if i.name in rows})

    def _patch(self, patches: Mapping[str, Mapping[str, Any]]) -> None:
        with bar("Relabelling") as advance:
            for image_id in tracked([each for each in patches if patches[each]], advance):
                self.collection.images.patch(image_id, patches[image_id])

    def _changed(self, origin: Origin, digests: Digests) -> list[Entry]:
        """The files to send. Those whose rows alone have changed are patched."""
        plan = sync.Plan(digests, self.options["metadata"] or {})
        with bar("Comparing") as advance:
            pairs = sync.paired(origin.of_kind("picture"), self._images(origin.source))
            for entry, pages in tracked(pairs, advance):
                plan.add(entry, pages)
        self._patch(plan.patches)
        self.report.unchanged += plan.unchanged
        self.report.relabelled += plan.relabelled
        return plan.send

    def _images(self, source: str | None) -> list[Image]:
        if source not in self._held:
            self._held[source] = []
            with suppress(NotFound):
                self._held[source] = list(self.collection.images.where(source=source, page_size=5000))
        return self._held[source]

    def _send(
        self, entries: Sequence[Entry], source: str | None, digests: Digests | None = None
    ) -> list[Job]:
        with bar("Sending") as advance:
            uploads = self._readable(tracked(entries, advance), digests)
            return list(self.collection.queue(uploads, **self._from(source)))

    def _readable(self, entries: Iterable[Entry], digests: Digests | None) -> Iterator[Upload]:
        """Each file is hashed, or just opened, right before it is sent, so that the disk reads it once."""
        for entry in entries:
            try:
                if digests:
                    digests.of(Path(entry.location))
                elif isinstance(entry.location, Path):
                    entry.location.open("rb").close()
            except OSError as error:
                self.report.failures.append(Failure(entry.name, "unreadable", f"{error.strerror}."))
            else:
                yield Upload(entry.location, entry.name, entry.id, entry.metadata)

    def _send_archives(self, origin: Origin, packed: Mapping[Path, list[Line]]) -> list[Job]:
        paths = [Path(entry.location) for entry in origin.of_kind("archive")]
        options = self._from(origin.source)
        with bar("Sending archives") as advance:
            return [
                self.collection.queue_archive(path, packed.get(path, ()), **options)
                for path in tracked(paths, advance)
            ]

    def _from(self, source: str | None) -> IngestOptions:
        return {**self.options, "source": source}
