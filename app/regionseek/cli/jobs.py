"""`regionseek jobs`"""

from typing import Annotated

import typer

from regionseek.cli import options, output
from regionseek.cli.exits import INCOMPLETE
from regionseek.cli.options import connect
from regionseek.cli.progress import awaited

app = typer.Typer(help="Follow, cancel and retry jobs.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID")]


@app.command("list")
def list_jobs(
    collection: options.Named = "default",
    limit: Annotated[int, typer.Option("--limit", "-n")] = 100,
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """List a collection's jobs, the newest first."""
    columns = "id", "kind", "created_at", "state", "total", "indexed", "failed", "skipped", "obstacle"
    with connect(url) as client:
        output.listing(client.collection(collection).jobs(limit), columns, as_json)


@app.command()
def show(
    job_id: Id,
    wait: Annotated[bool, typer.Option("--wait", help="Once it has ended.")] = False,
    every: Annotated[bool, typer.Option("--all", help="List every file, not only the failed.")] = False,
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Show a job, and why its files failed."""
    with connect(url) as client:
        job = client.jobs.get(job_id)
        [job] = awaited(client, [job], "Indexing") if wait else [job]
        items = list(client.jobs.items(job_id, None if every else "failed"))
    if as_json:
        output.dump({**job.model_dump(mode="json"), "items": items})
        return
    output.record(job, as_json)
    rows = [
        (output.titled(item), item.state, item.image_id, item.error and item.error.detail) for item in items
    ]
    output.table(("name", "state", "id", "reason"), rows)


@app.command()
def cancel(job_id: Id, url: options.Url = None, as_json: options.Json = False) -> None:
    """Stop a job. What it has indexed stays."""
    with connect(url) as client:
        output.record(client.jobs.cancel(job_id), as_json)


@app.command()
def retry(job_id: Id, url: options.Url = None, as_json: options.Json = False) -> None:
    """Try a job's failed and cancelled files again, and wait for them."""
    from regionseek.cli.ingesting.report import Report

    report = Report()
    with connect(url) as client:
        report.count(client, awaited(client, [client.jobs.retry(job_id)], "Indexing"))
    report.show(as_json)
    if not report.complete:
        raise typer.Exit(INCOMPLETE)
