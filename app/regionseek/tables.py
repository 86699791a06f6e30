"""CSV as people and spreadsheets save it. Every cell stays text, so ids keep their leading zeros."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from regionseek.errors import Invalid

DELIMITERS = ",;\t|"
TITLE_LINES = 20
# A spreadsheet runs a cell that starts with one of these as a formula.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class BadTable(Invalid):
    code = "bad_table"


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]
    """By column, without the empty ones."""
    columns: Sequence[str]
    """All that the table has."""

    def get(self, column: str) -> str | None:
        """Whatever the case of the column's heading."""
        return next((cell for name, cell in self.cells.items() if name.casefold() == column), None)


def read_rows(data: bytes, key: str = "file") -> list[Row]:
    """The rows under the header, which is the first row with a `key` cell and also tells the delimiter."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadTable(f"Line {line} of the table is not UTF-8. Save it as CSV UTF-8.") from None
    headers = {delimiter: _header(text, delimiter, key) for delimiter in DELIMITERS}
    delimiter = max(headers, key=lambda each: len(headers[each][1]))
    if not headers[delimiter][1]:
        raise BadTable(f"The table needs a header row with a column named {key!r}, and must be CSV UTF-8.")
    return list(_rows(text, delimiter, *headers[delimiter]))


def write_rows(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    for row in rows:
        guarded = [
            f"'{c}" if isinstance(c, str) and c.lstrip(" ").startswith(FORMULA_STARTS) else c for c in row
        ]
        csv.writer(text).writerow(guarded)
    return text.getvalue()


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline="")


def _header(text: str, delimiter: str, key: str) -> tuple[int, list[str]]:
    """How many lines it ends after, and its cells; none if there is no header."""
    for number, line in enumerate(islice(_lines(text), TITLE_LINES), 1):
        parsed = csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
        cells = [cell.strip() for cell in next(parsed, [])]
        if key in map(str.casefold, cells):
            return number, cells
    return 0, []


def _rows(text: str, delimiter: str, skipped: int, header: list[str]) -> Iterator[Row]:
    columns = tuple(filter(None, header))
    named = [name.casefold() for name in columns]
    if len(set(named)) < len(named):
        twice = next(name for name in named if named.count(name) > 1)
        raise BadTable(f"The table has two columns named {twice[:80]!r}. Rename one.")
    reader = csv.reader(
        islice(_lines(text), skipped, None), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        for raw in reader:
            cells, line = [cell.strip() for cell in raw], skipped + reader.line_num
            if any(cell for place, cell in enumerate(cells) if place >= len(header) or not header[place]):
                raise BadTable(
                    f"Line {line} has a value in a column with no heading. Name the column, "
                    f"or put quotes around a value that holds {delimiter!r}."
                )
            if any(cells) and cells != header:
                yield Row(
                    line, {name: cell for name, cell in zip(header, cells, strict=False) if cell}, columns
                )
    except csv.Error as error:
        raise BadTable(f"Line {skipped + reader.line_num} is not CSV: {error}. Check its quotes.") from None
