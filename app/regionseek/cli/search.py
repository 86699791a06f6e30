"""`regionseek search`"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regionseek.cli import options, output
from regionseek.cli.exits import INCOMPLETE
from regionseek.cli.options import connect, json_object
from regionseek.cli.progress import bar, tracked
from regionseek.errors import Invalid

if TYPE_CHECKING:
    from regionseek.client import Collection, Hit
    from regionseek.client.queries import Options


def search(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="Each a picture to look for.")
    ] = None,
    image_id: options.ImageId = None,
    text: Annotated[str | None, typer.Option(help="Or words, alone or with a picture.")] = None,
    box: options.Box = None,
    page: options.Page = None,
    positive: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A relevant image. Repeatable.")
    ] = None,
    negative: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An irrelevant one. Repeatable.")
    ] = None,
    collection: options.Named = "default",
    filter: options.Filter = None,
    group_by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Only each value's best image.")
    ] = None,
    match: options.Match = None,
    min_confidence: options.MinConfidence = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most hits.")] = 20,
    offset: Annotated[int, typer.Option(help="Hits to pass over.")] = 0,
    fusion: Annotated[str | None, typer.Option(metavar="RULE", help="Such as combmnz.")] = None,
    systems: Annotated[str | None, typer.Option(metavar="A,B", help="Ask only these.")] = None,
    weights: Annotated[str | None, typer.Option(metavar="A=2,B=1", help="In place of the profile's.")] = None,
    rerank: Annotated[bool, typer.Option(help="Re-rank the fused ranking.")] = True,
    explain: Annotated[bool, typer.Option("--explain", help="Show each system's rank.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a contact sheet.")] = None,
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Find the images that hold a picture, a box on it, or what a text says."""
    files = files or []
    if (files and image_id) or not (files or image_id or text):
        raise Invalid("Give a file or --id; or --text, with one of them or alone.")
    if len(files) > 1 and (text or box or page or positive or negative or html):
        raise Invalid(
            "--text, --box, --page, --positive, --negative and --html go with one file, not several."
        )
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise Invalid(f"--html takes the name of the page to write, such as hits.html, not {html}.")
    shared: Options = {
        "filter": json_object(filter, "--filter"),
        "group_by": group_by,
        "match": match,
        "min_confidence": min_confidence,
        "limit": limit,
        "offset": offset,
        "fusion": fusion,
        "systems": systems,
        "weights": weights,
        "rerank": rerank,
        "explain": explain,
    }
    with connect(url) as client:
        if len(files) > 1:
            _search_each(client.collection(collection), files, shared, as_json)
            return
        file = files[0] if files else None
        hits = client.collection(collection).search(
            file,
            image_id=image_id,
            text=text,
            box=box,
            page=page,
            positive=positive or (),
            negative=negative or (),
            **shared,
        )
        if html:
            from regionseek.cli.sheet import Query, contact_sheet

            query = Query(file, image_id, text, box, page)
            html.write_text(contact_sheet(client, collection, query, hits, offset), "utf-8")
    if as_json:
        output.dump(hits)
    else:
        show_hits(hits, offset)
    if not hits:
        raise typer.Exit(INCOMPLETE)


def _search_each(collection: "Collection", files: Sequence[Path], shared: "Options", as_json: bool) -> None:
    with bar("Searching") as advance:
        outcomes = list(collection.search_many(tracked(files, advance), **shared))
    if as_json:
        output.dump([{"file": str(file), **dict(each)} for file, each in zip(files, outcomes, strict=True)])
    else:
        for file, outcome in zip(files, outcomes, strict=True):
            found = output.counted(len(outcome.results or ()), "hit")
            output.say(f"{file}: {outcome.error.detail if outcome.error else found}")
            if outcome.results:
                show_hits(outcome.results, shared["offset"] or 0)
    if any(outcome.error for outcome in outcomes):
        raise typer.Exit(INCOMPLETE)


def show_hits(hits: Sequence["Hit"], offset: int = 0) -> None:
    if not hits:
        output.note("No hits.")
    output.table(
        ("rank", "confidence", "name", "box", "match", "id", "systems", "metadata"),
        (
            (
                rank,
                f"{hit.confidence:.2f}",
                output.titled(hit),
                hit.box,
                "copy" if hit.is_copy else hit.inliers and f"{hit.inliers} inliers",
                hit.id,
                " ".join(f"{name}:{standing.rank}" for name, standing in (hit.explain or {}).items()),
                hit.metadata,
            )
            for rank, hit in enumerate(hits, offset + 1)
        ),
    )
