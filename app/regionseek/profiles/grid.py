"""Many alike tables, written once.

A table with a `grid` stands for one table for each combination of the grid's values. In its name and in its
settings, `{size}` stands for the value of the grid's `size`.
"""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

MOST_TABLES = 1000
BLANK = re.compile(r"\{(\w+)\}")


def expanded(tables: Any) -> Any:
    """Anything but tables by name is passed on, for validation to refuse."""
    if not isinstance(tables, Mapping):
        return tables
    result = {}
    for name, table in (pair for each in tables.items() for pair in _tables(*each)):
        if name in result:
            raise ValueError(f"Two tables are named {name!r}. A grid's name needs a {{blank}} for each list.")
        result[name] = table
    return result


def _tables(name: str, table: Any) -> Iterator[tuple[str, Any]]:
    if not (isinstance(table, Mapping) and "grid" in table):
        yield name, table
        return
    settings = dict(table)
    grid = settings.pop("grid")
    if not (isinstance(grid, Mapping) and all(isinstance(each, list) and each for each in grid.values())):
        raise ValueError(f"The grid of {name!r} must be a table of lists, such as {{ size = [500, 1000] }}.")
    if math.prod(map(len, grid.values())) > MOST_TABLES:
        raise ValueError(f"The grid of {name!r} has over {MOST_TABLES} combinations.")
    for values in product(*grid.values()):
        chosen = dict(zip(grid, values, strict=True))
        yield str(_filled(name, chosen)), _filled(settings, chosen)


def _filled(value: Any, chosen: Mapping[str, Any]) -> Any:
    """A text that is one blank and nothing else takes the value's own type."""
    match value:
        case Mapping():
            return {key: _filled(each, chosen) for key, each in value.items()}
        case list():
            return [_filled(each, chosen) for each in value]
        case str() if unknown := set(BLANK.findall(value)) - set(chosen):
            raise ValueError(f"{value!r} names {min(unknown)!r}, which is not in its grid.")
        case str() if blank := BLANK.fullmatch(value):
            return chosen[blank[1]]
        case str():
            return BLANK.sub(lambda blank: str(chosen[blank[1]]), value)
    return value
