"""`regionseek images`"""

from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from regionseek.cli import options, output
from regionseek.cli.options import connect, json_object
from regionseek.cli.search import show_hits
from regionseek.errors import Invalid, NotFound

app = typer.Typer(help="List, add, change and delete a collection's images.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID")]


@app.command("list")
def list_images(
    collection: options.Named = "default",
    filter: options.Filter = None,
    source: Annotated[str | None, typer.Option(help="Only those from this source.")] = None,
    limit: Annotated[int | None, typer.Option("--limit", "-n", min=1, help="[default: all]")] = None,
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """List images, in order of id."""
    with connect(url) as client:
        only, page_size = json_object(filter, "--filter"), min(limit or 1000, 1000)
        found = list(
            islice(
                client.collection(collection).images.where(only, source=source, page_size=page_size), limit
            )
        )
    output.listing(found, ("id", "name", "page", "width", "height", "metadata"), as_json)


@app.command()
def show(
    image_id: Id,
    collection: options.Named = "default",
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Show what is known of an image."""
    with connect(url) as client:
        output.record(client.collection(collection).images.get(image_id), as_json)


@app.command()
def save(
    image_id: Id,
    file: Path,
    box: Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="Only this part, as a JPEG.")] = None,
    size: Annotated[int | None, typer.Option(help="A JPEG with this longer side at most.")] = None,
    collection: options.Named = "default",
    url: options.Url = None,
) -> None:
    """Write an image's original, or a preview of it, to a new file."""
    with connect(url) as client:
        images = client.collection(collection).images
        data = images.preview(image_id, box=box, size=size) if box or size else images.file(image_id)
    with file.open("xb") as opened:
        opened.write(data)


@app.command()
def put(
    image_id: Id,
    file: Path,
    metadata: options.Metadata = None,
    search: Annotated[bool, typer.Option("--search", help="Also list the images that match it.")] = False,
    match: options.Match = None,
    min_confidence: options.MinConfidence = None,
    collection: options.Named = "default",
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Add or replace the image with this id, ahead of any job."""
    search = search or match is not None or min_confidence is not None
    with connect(url) as client:
        stored = client.collection(collection).images.put(
            image_id,
            file,
            metadata=json_object(metadata, "--metadata"),
            search=search,
            match=match,
            min_confidence=min_confidence,
        )
    output.result(stored, f"Stored {stored.name} as {stored.id}.", as_json)
    if search and not as_json:
        show_hits(stored.matches or [])


@app.command()
def patch(
    image_id: Id,
    metadata: Annotated[str, typer.Argument(metavar="JSON", help="Fields to set; null removes one.")],
    collection: options.Named = "default",
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Change an image's metadata."""
    with connect(url) as client:
        changes = json_object(metadata, "patch")
        output.record(client.collection(collection).images.patch(image_id, changes), as_json)


@app.command()
def delete(
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    filter: options.Filter = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    yes: options.Yes = False,
    collection: options.Named = "default",
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Delete images by id, or all that pass a filter. Files indexed in place stay where they are."""
    if bool(ids) == (filter is not None):
        raise Invalid("Give either ids or --filter.")
    with connect(url) as client:
        images = client.collection(collection).images
        remove = (
            partial(images.delete_many, ids)
            if ids
            else partial(images.delete_where, json_object(filter, "--filter"))
        )
        found = remove(dry_run=True)
        if ids and found.matched < len(set(ids)):
            raise NotFound(f"{collection} has only {found.matched:,} of these ids, so nothing was deleted.")
        if found.matched and not dry_run:
            if not yes:
                output.sample(found.ids, found.matched)
            output.confirm(f"Delete {output.counted(found.matched, 'image')} from {collection}?", yes)
            found = remove()
    if dry_run and not as_json:
        output.sample(found.ids, found.matched)
    output.result(
        found,
        f"{'Would delete' if dry_run else 'Deleted'} {output.counted(found.matched, 'image')}.",
        as_json,
    )
