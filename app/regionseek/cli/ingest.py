"""`regionseek ingest`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regionseek.cli import options
from regionseek.cli.exits import INCOMPLETE
from regionseek.errors import Invalid

if TYPE_CHECKING:
    from regionseek.cli.ingesting.survey import Origin


def ingest(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders, archives or URLs.")],
    collection: options.Named = "default",
    profile: Annotated[str | None, typer.Option(help="Create the collection with this profile.")] = None,
    metadata: options.Metadata = None,
    manifest: Annotated[
        Path | None, typer.Option(metavar="FILE", help="CSV or JSON rows: file, perhaps id, and metadata.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace images with the same id, or source and name.")
    ] = False,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="GLOB", help="Leave these out. May repeat.")
    ] = None,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Have the service read the folder, and keep no copy.")
    ] = False,
    source: Annotated[
        str | None, typer.Option(help="What to call the folder. [default: its absolute path]")
    ] = None,
    sync: Annotated[bool, typer.Option("--sync", help="Send only what is new or changed.")] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Sync, and delete the images whose files are gone.")
    ] = False,
    yes: options.Yes = False,
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Add pictures to a collection, and wait until they are searchable."""
    from regionseek.cli.ingesting.run import Run
    from regionseek.cli.ingesting.survey import survey
    from regionseek.client.collection import IngestOptions
    from regionseek.manifests import read_manifest

    sync, exclude = sync or prune, exclude or []
    if in_place and len(paths) > 1:
        raise Invalid("--in-place takes one folder.")
    # In place, the folder is the service's, which this machine needs to see only to prune.
    origins = [] if in_place and not prune else survey(paths, exclude, source)
    if sync:
        _check_roots(origins, prune)
    lines = read_manifest(manifest.read_bytes()) if manifest else []
    if manifest and not lines:
        raise Invalid(f"The manifest {manifest} has no rows.")
    shared = IngestOptions(
        metadata=options.json_object(metadata, "--metadata"), replace=replace or sync, exclude=exclude
    )
    with options.connect(url) as client:
        run = Run(client, client.collection(collection), shared, lines)
        if profile:
            run.use_profile(profile)
        if in_place:
            run.in_place(str(Path(paths[0]).resolve()), source, sync)
        else:
            run.upload(origins, sync)
        try:
            if prune:
                run.prune(origins, yes)
        finally:
            run.report.show(as_json)
    if not run.report.complete:
        raise typer.Exit(INCOMPLETE)


def _check_roots(origins: Sequence["Origin"], prune: bool) -> None:
    for origin in origins:
        if origin.root is None:
            raise Invalid(f"--sync and --prune take folders, and {origin.entries[0].name!r} is none.")
        if prune and not origin.of_kind("picture"):
            raise Invalid(
                f"{origin.root} holds no pictures, as if it were not mounted, so nothing was pruned."
            )
