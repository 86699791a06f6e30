"""`regionseek duplicates`"""

from pathlib import Path
from typing import Annotated

import typer

from regionseek.cli import options, output
from regionseek.cli.exits import INCOMPLETE
from regionseek.cli.options import connect
from regionseek.cli.progress import awaited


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
