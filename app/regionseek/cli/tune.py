"""`regionseek tune`"""

from typing import Annotated

import typer

from regionseek.cli import options, output
from regionseek.cli.progress import bar
from regionseek.errors import Invalid


def tune(
    field: Annotated[str | None, typer.Option(help="The metadata field that holds the labels.")] = None,
    collection: options.Named = "default",
    clear: Annotated[bool, typer.Option("--clear", help="Go back to the profile's weights.")] = False,
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Learn the systems' weights from labels, and store them if they do better on held-out queries."""
    if clear == (field is not None):
        raise Invalid("Pass either --field, with the metadata field that holds the labels, or --clear.")
    with options.connect(url) as client:
        chosen = client.collection(collection)
        if field is None:
            chosen.clear_tuning()
            output.result(chosen.summary(), f"{collection} has its profile's weights again.", as_json)
            return
        with bar("Tuning"):
            tuning = chosen.tune(field)
    if as_json:
        output.dump(tuning)
        return
    output.table(("system", "learned weight"), tuning.weights.items())
    output.say(
        f"mAP on {tuning.queries} held-out queries: {tuning.current_map:.3f} with the current weights, "
        f"{tuning.tuned_map:.3f} with learned ones."
    )
    output.say("Stored: searches now use them." if tuning.stored else "No better, so nothing was changed.")
