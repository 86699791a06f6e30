"""The options that commands share, and the client that they lead to."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from regionseek.errors import Invalid

if TYPE_CHECKING:
    from regionseek.client import Client


Url = Annotated[
    str | None,
    typer.Option(
        "--url", metavar="URL", help="The service. [default: REGIONSEEK_URL, or http://127.0.0.1:8000]"
    ),
]
Named = Annotated[str, typer.Option("--collection", "-c", metavar="NAME", help="The collection.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Delete without asking.")]
Box = Annotated[str | None, typer.Option(metavar="X,Y,W,H", help="The part to look for, in pixels.")]
Page = Annotated[int | None, typer.Option(help="Of a multi-page TIFF.")]
ImageId = Annotated[str | None, typer.Option("--id", help="Or an image of the collection.")]
Filter = Annotated[str | None, typer.Option(metavar="JSON", help='On metadata, such as {"colour": "red"}.')]
Metadata = Annotated[str | None, typer.Option(metavar="JSON", help='Such as {"shelf": "B4"}.')]
Match = Annotated[
    Literal["similar", "copy"] | None, typer.Option(help="`copy` finds only the same picture, edited or not.")
]
MinConfidence = Annotated[float | None, typer.Option(help="From 0 to 1.")]


def connect(url: str | None) -> "Client":
    from regionseek.client import Client

    # An archive may take the service minutes to unpack, and a person can always press Ctrl-C.
    return Client(url, timeout=None)


def json_object(text: str | None, option: str) -> Any:
    from regionseek.documents import parse_json

    if text is None:
        return None
    advice = f"""{option} takes a JSON object, such as '{{"colour": "red"}}'."""
    if not isinstance(value := parse_json(text, f"{advice} This"), dict):
        raise Invalid(advice)
    return value
