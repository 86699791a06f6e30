"""The filter language, from JSON to a condition on a collection's images."""

import json
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, or_, select

from regionseek.errors import Invalid, UnknownChoice
from regionseek.storage.facts import EXACT_INTEGERS, as_number, as_text, of_field
from regionseek.storage.tables import facts, images

MAX_DEPTH = 16
MAX_TERMS = 200
MAX_VALUES = 10_000
RANGES = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
EXAMPLE = '{"colour": "red", "price": {"lt": 20}}'
ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d.*)?")
AMBIGUOUS = re.compile(r"\d\d?([./-])\d\d?\1\d{4}.*|[1-9]\d{0,2},\d{3}")
"""A date with its year last, or a number that may be one or a thousand."""

Condition = ColumnElement[bool]


class BadFilter(Invalid):
    code = "bad_filter"


@dataclass(frozen=True)
class Filter:
    """Checked when it is made."""

    json: Any

    def __post_init__(self) -> None:
        self.condition(0)

    def __str__(self) -> str:
        return json.dumps(self.json, sort_keys=True)

    def condition(self, collection_id: int, probing: bool = False) -> Condition:
        """`probing` looks each image's facts up, which suits a few images. Otherwise the facts lead."""
        return Compiler(collection_id, probing).clause(self.json, MAX_DEPTH)

    def fields(self) -> set[str]:
        compiler = Compiler(0)
        compiler.clause(self.json, MAX_DEPTH)
        return set(compiler.fields)


@dataclass
class Compiler:
    collection_id: int
    probing: bool = False
    fields: list[str] = field(default_factory=list)
    values: int = 0

    def clause(self, clause: Any, depth: int) -> Condition:
        if not (isinstance(clause, dict) and clause):
            raise BadFilter(f"A filter, and each part of one, is a JSON object that is not empty: {EXAMPLE}.")
        if depth == 0:
            raise BadFilter(f"A filter may nest {MAX_DEPTH} deep at most.")
        return and_(*(self._term(name, value, depth - 1) for name, value in clause.items()))

    def _term(self, name: str, value: Any, depth: int) -> Condition:
        if name == "not":
            return ~self.clause(value, depth)
        if name in ("and", "or"):
            join: Callable[..., Condition] = and_ if name == "and" else or_
            return join(*(self.clause(each, depth) for each in _listed(name, value)))
        self.fields.append(_scalar(name))
        if len(self.fields) > MAX_TERMS:
            raise BadFilter(f"A filter may test {MAX_TERMS} fields at most. Use `in` for many values.")
        having = select(facts.c.key).where(*of_field(self.collection_id, name))
        if value is None:
            return ~self._among(having)
        tests = value if isinstance(value, dict) else {"eq": value}
        if not tests:
            raise BadFilter(f"The test of {name[:80]!r} is empty. A filter looks like {EXAMPLE}.")
        return self._among(having.where(*(self._test(test, operand) for test, operand in tests.items())))

    def _among(self, having: Select) -> Condition:
        if not self.probing:
            return images.c.key.in_(having)
        # Or SQLite, which has no statistics, would read a whole range of values again for each image.
        by_key = having.with_hint(facts, "INDEXED BY sqlite_autoindex_facts_1", "sqlite")
        return by_key.where(facts.c.key == images.c.key).exists()

    def _test(self, test: str, operand: Any) -> Condition:
        if test in RANGES:
            return _range(RANGES[test], _scalar(operand))
        if test not in ("eq", "in"):
            raise BadFilter(str(UnknownChoice.among("test", test[:80], ["eq", "in", *RANGES])))
        values = [_scalar(each) for each in (_listed(test, operand) if test == "in" else [operand])]
        self.values += len(values)
        if self.values > MAX_VALUES:
            raise BadFilter(f"A filter may hold {MAX_VALUES:,} values at most.")
        numbers = [each for each in values if _is_exact_number(each)]
        texts = [as_text(each) for each in values if not _is_exact_number(each)]
        columns = ((facts.c.number, numbers), (facts.c.text, texts))
        return or_(*(column.in_(among) for column, among in columns if among))


def _range(compare: Callable[[Any, Any], Condition], bound: Any) -> Condition:
    # Whoever writes "20" means twenty, and in order of text "100" would be less.
    if (number := as_number(bound)) is not None:
        return compare(facts.c.number, number)
    if AMBIGUOUS.fullmatch(text := as_text(bound)):
        raise BadFilter(
            f"{text!r} would compare as text, in the wrong order. Write a number as 1234.5, and dates, in "
            "the metadata too, as 2024-12-31."
        )
    within = compare(facts.c.text, text)
    # As text, 15/03/2031 comes before 2024-01-01.
    return (
        within & (facts.c.text.like("____-__%") | facts.c.text.like("____"))
        if ISO_DATE.fullmatch(text)
        else within
    )


def _is_exact_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= EXACT_INTEGERS


def _listed(name: str, value: Any) -> list:
    if not (isinstance(value, list) and value):
        raise BadFilter(f"`{name}` takes a list that is not empty.")
    return value


def _scalar(value: Any) -> Any:
    if value is None or isinstance(value, dict | list):
        raise BadFilter(
            'A filter compares with text, a number, true or false. For several, write {"in": [...]}.'
        )
    if "\0" in str(value):
        raise BadFilter("A filter cannot hold NUL, and no metadata does.")
    return value
