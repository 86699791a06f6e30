"""`regionseek collections`, and the commands that work on a whole collection."""

from pathlib import Path
from typing import Annotated

import typer

from regionseek.cli import options, output
from regionseek.cli.exits import INCOMPLETE
from regionseek.cli.options import connect
from regionseek.cli.progress import awaited, bar
from regionseek.errors import Unavailable

app = typer.Typer(help="List, create and delete collections.", no_args_is_help=True)


@app.command("list")
def list_collections(url: options.Url = None, as_json: options.Json = False) -> None:
    """List the collections."""
    with connect(url) as client:
        output.listing(client.collections(), ("name", "profile", "images", "state"), as_json)


@app.command()
def show(name: str, url: options.Url = None, as_json: options.Json = False) -> None:
    """Show a collection's profile, systems and state."""
    with connect(url) as client:
        output.record(client.collection(name).summary(), as_json)


@app.command()
def create(
    name: str,
    profile: Annotated[str | None, typer.Option(help="[default: the service's]")] = None,
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Create an empty collection."""
    with connect(url) as client:
        output.record(client.collection(name).create(profile), as_json)


@app.command()
def delete(
    name: str, yes: options.Yes = False, url: options.Url = None, as_json: options.Json = False
) -> None:
    """Delete a collection with its images and jobs."""
    with connect(url) as client:
        summary = client.collection(name).summary()
        what = f"{name} and its {output.counted(summary.images, 'image')}"
        output.confirm(f"Delete {what}?", yes)
        client.collection(name).delete()
    output.result(summary, f"Deleted {what}.", as_json)


def reindex(
    collection: options.Named = "default",
    profile: Annotated[str | None, typer.Option(help="Move to this profile.")] = None,
    wait: Annotated[bool, typer.Option(help="Wait until it is done.")] = True,
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Move a collection to another profile, or refit it. It answers searches meanwhile."""
    with connect(url) as client:
        summary = client.collection(collection).refit(profile)
        if wait:
            with bar("Reindexing"):
                summary = client.collection(collection).wait()
    if summary.obstacle:
        raise Unavailable(f"{summary.obstacle} The move goes on by itself once that is mended.")
    output.record(summary, as_json)


def duplicates(
    collection: options.Named = "default",
    job: Annotated[str | None, typer.Option(metavar="ID", help="Show this earlier job's groups.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write them as CSV.")] = None,
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Group the images that are the same picture, edited or not. Deletes nothing."""
    with connect(url) as client:
        started = client.jobs.get(job) if job else client.collection(collection).find_duplicates()
        [ended] = awaited(client, [started], "Comparing")
        groups = client.jobs.duplicates(ended.id)
        if csv:
            csv.write_bytes(client.jobs.duplicates_csv(ended.id))
    if as_json:
        output.dump(groups)
    else:
        rows = [
            (number, output.titled(image), f"{image.width} x {image.height}", image.id)
            for number, group in enumerate(groups, 1)
            for image in group
        ]
        output.table(("group", "name", "size", "id"), rows)
        among = output.counted(ended.indexed, "image")
        output.note(f"{output.counted(len(groups), 'group')} among {among} (job {ended.id}).")
    if ended.failed or ended.cancelled:
        raise typer.Exit(INCOMPLETE)
