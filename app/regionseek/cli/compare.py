"""`regionseek compare`"""

from pathlib import Path

import typer

from regionseek.cli import options, output
from regionseek.cli.exits import INCOMPLETE
from regionseek.cli.options import connect


def compare(
    image: Path, other: Path, box: options.Box = None, url: options.Url = None, as_json: options.Json = False
) -> None:
    """Say whether OTHER is a copy of IMAGE, or shows its box, and where."""
    with connect(url) as client:
        found = client.compare(image, other, box=box)
    if as_json:
        output.dump(found)
    elif found.is_copy or found.verified:
        verdict = "A copy" if found.is_copy else "The same thing"
        output.say(f"{verdict}, at {found.box}." if found.box else f"{verdict}.")
    else:
        output.say("No match.")
    if not (found.is_copy or found.verified):
        raise typer.Exit(INCOMPLETE)
