"""What commands print. Results go to standard output, and all else to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import typer
from rich.cells import cell_len

from regionseek.errors import Invalid

SHOWN = 50
# Control codes, line breaks, marks that reorder the text around them, and bytes that were not UTF-8.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(value: object) -> str:
    """Text that a terminal shows and does not obey."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], _text(value))


def say(text: object) -> None:
    typer.echo(plain(text))


def note(text: object) -> None:
    typer.echo(plain(text), err=True)


def dump(value: Any) -> None:
    """As one line of JSON, with replies as the service sent them."""
    typer.echo(json.dumps(value, default=lambda reply: reply.model_dump(mode="json")))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """No cell is ever cut or wrapped, so that ids can be copied. A column with nothing in it is left out."""
    columns = [[heading.upper(), *map(plain, cells)] for heading, *cells in zip(headings, *rows, strict=True)]
    columns = [column for column in columns if any(column[1:])]
    widths = [max(map(cell_len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        typer.echo("  ".join(cells).rstrip())


def listing(replies: Sequence[Any], columns: Sequence[str], as_json: bool) -> None:
    if as_json:
        dump(replies)
    else:
        table(columns, ([getattr(reply, name) for name in columns] for reply in replies))


def record(reply: Any, as_json: bool) -> None:
    if as_json:
        dump(reply)
        return
    values = reply.model_dump(mode="json")
    for name in filter(lambda name: _text(values[name]), values):
        say(f"{name:{max(map(len, values))}}  {_text(values[name])}")


def result(value: Any, text: str, as_json: bool) -> None:
    if as_json:
        dump(value)
    else:
        say(text)


def sample(names: Sequence[str], total: int) -> None:
    """The first of the things that a question is about."""
    for name in names[:SHOWN]:
        note(f"  {name}")
    if total > SHOWN:
        note(f"  and {total - SHOWN:,} more")


def titled(image: Any) -> str:
    """The name of an image, a hit or an item, and its page if that is not the first."""
    return f"{image.name} (page {image.page})" if image.page > 1 else image.name


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def confirm(question: str, yes: bool) -> None:
    """Returns only if the answer is yes."""
    if yes:
        return
    typer.echo(f"{plain(question)} [y/N] ", nl=False, err=True)
    if not (answer := sys.stdin.readline()):
        typer.echo(err=True)
        raise Invalid("Nobody answered, so nothing was deleted. Pass --yes to agree beforehand.")
    if answer.strip().lower() not in ("y", "yes"):
        raise typer.Abort


def _text(value: object) -> str:
    if value is None or value == {}:
        return ""
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list | bool) else str(value)
