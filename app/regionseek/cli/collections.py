"""`regionseek collections` and `regionseek reindex`"""

from typing import Annotated

import typer

from regionseek.cli import options, output
from regionseek.cli.options import connect
from regionseek.cli.progress import bar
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
