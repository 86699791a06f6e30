"""`regionseek classify`"""

from pathlib import Path
from typing import Annotated

import typer

from regionseek.cli import options, output
from regionseek.cli.options import connect
from regionseek.errors import Invalid


def classify(
    field: Annotated[str, typer.Option(help="The metadata field that holds the labels.")],
    file: Annotated[Path | None, typer.Argument(help="The picture to label.")] = None,
    image_id: options.ImageId = None,
    box: options.Box = None,
    page: options.Page = None,
    classifier: Annotated[str | None, typer.Option(help="Such as knn. [default: svm]")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most labels.")] = 5,
    collection: options.Named = "default",
    url: options.Url = None,
    as_json: options.Json = False,
) -> None:
    """Label a picture, learning from the collection's labelled images."""
    if bool(file) == bool(image_id):
        raise Invalid("Give either a file or --id.")
    with connect(url) as client:
        found = client.collection(collection).classify(
            file, field=field, image_id=image_id, box=box, page=page, classifier=classifier, limit=limit
        )
    if as_json:
        output.dump(found)
    else:
        output.table(("score", "label"), ((f"{guess.score:.2f}", guess.label) for guess in found))
