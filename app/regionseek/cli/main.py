"""`regionseek`"""

import atexit
import gc
import sys

import typer

from regionseek.cli import (
    care,
    classify,
    collections,
    compare,
    duplicates,
    evaluate,
    images,
    ingest,
    jobs,
    keys,
    models,
    samples,
    search,
    service,
    tune,
)
from regionseek.cli.exits import Commands

# Most of a command's time is Python's start and end. httpx would import its own command line, with click,
# rich and pygments; and the last garbage collection would free memory that is about to go anyway.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
atexit.register(gc.freeze)

app = typer.Typer(
    cls=Commands,
    help="Find the images that hold a thing, and where it lies in each.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(service.serve)
app.command()(service.worker)
app.command()(samples.samples)
app.command()(ingest.ingest)
app.command()(search.search)
app.command()(compare.compare)
app.command()(classify.classify)
app.command()(duplicates.duplicates)
app.command()(collections.reindex)
app.command()(evaluate.evaluate)
app.command()(tune.tune)
app.command()(care.backup)
app.command()(care.restore)
app.command()(care.migrate)
app.command()(care.check)
app.command()(care.ping)
app.add_typer(collections.app, name="collections")
app.add_typer(images.app, name="images")
app.add_typer(jobs.app, name="jobs")
app.add_typer(keys.app, name="keys")
app.add_typer(models.app, name="models")
