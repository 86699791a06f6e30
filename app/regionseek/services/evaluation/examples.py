"""Labelled pictures, from a folder a class or from a table. Those with one label match each other."""

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from regionseek.box import Box
from regionseek.errors import Invalid, UnknownChoice
from regionseek.folders import walk
from regionseek.tables import BadTable, Row, read_rows
from regionseek.vision.signatures import SUFFIXES

TABLE = "truth.csv"
ROLES = ("both", "index", "query")
BOX = ("x", "y", "width", "height")
THOUSANDS = re.compile(r"[1-9]\d?\.\d{3}")


@dataclass(frozen=True)
class Example:
    path: Path
    label: str
    """Empty for a distractor."""
    role: str = "both"
    box: Box | None = None


def read_examples(source: Path, column: str = "label") -> list[Example]:
    """From a table, a folder that holds a `truth.csv`, or a folder with a subfolder for each label."""
    table = source / TABLE if source.is_dir() else source
    try:
        examples = _in_folders(source) if source.is_dir() and not table.exists() else _in_table(table, column)
    except OSError as error:
        raise Invalid(f"Cannot read {error.filename}: {error.strerror}.") from None
    return list(dict.fromkeys(examples))


def _in_folders(root: Path) -> list[Example]:
    """A picture that lies beside the subfolders is a distractor."""
    examples = [
        Example(found.path.resolve(), _label(found.name.split("/")[0]) if "/" in found.name else "")
        for found in walk(root)
        if found.kind == "file" and found.path.suffix.lower() in SUFFIXES
    ]
    if not any(example.label for example in examples):
        raise Invalid(f"{root} needs a {TABLE}, or a subfolder of pictures for each label.")
    return examples


def _in_table(table: Path, column: str) -> list[Example]:
    examples = []
    for row in read_rows(table.read_bytes()):
        try:
            examples.append(_example(row, table.parent, column.casefold()))
        except Invalid as fault:
            raise BadTable(f"Line {row.line} of {table.name}: {fault}") from None
    if not any(example.label for example in examples):
        raise BadTable(
            f"{table.name} has no labels in a column named {column!r}. Name the column with --label."
        )
    return examples


def _example(row: Row, folder: Path, column: str) -> Example:
    if (role := (row.get("role") or "both").casefold()) not in ROLES:
        raise UnknownChoice.among("role", role, ROLES)
    return Example(_path(row.get("file") or "", folder), _label(row.get(column) or ""), role, _box(row))


def _path(file: str, folder: Path) -> Path:
    """macOS spells accents with separate marks, and Windows its folders with backslashes."""
    for form in ("NFC", "NFD"):
        if (path := folder / unicodedata.normalize(form, file).replace("\\", "/")).is_file():
            return path.resolve()
    raise Invalid(f"There is no file {file!r} in {folder}.")


def _label(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _box(row: Row) -> Box | None:
    numbers = [number for name in BOX if (number := row.get(name))]
    if not numbers:
        return None
    if len(numbers) < len(BOX):
        raise Invalid("A box needs all of x, y, width and height.")
    if any(map(str.isdecimal, numbers)) and (odd := next(filter(THOUSANDS.fullmatch, numbers), None)):
        raise Invalid(
            f"The point in {odd} may mark thousands or a fraction. Write whole pixels, with no point."
        )
    box = Box.parse(",".join(numbers))
    if min(box.width, box.height) < 2:
        raise Invalid(f"The box {','.join(numbers)} is too small. Give it in pixels.")
    return box
