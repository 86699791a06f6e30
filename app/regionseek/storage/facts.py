"""Metadata as indexed rows of field and value, which is what filters and groups are answered from."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, delete, exists, func, insert, select

from regionseek.storage.tables import facts, images

# PostgreSQL indexes no long value.
INDEXED_CHARACTERS = 200
# A table's cells are text, yet prices in them should compare as numbers. A code such as 007 is no number,
# and neither is 1,234, which may be one or a thousand.
WHOLE = r"[-+]?(?:0|[1-9]\d{0,30})"
POINTED = re.compile(
    rf"{WHOLE}(?:\.\d+)?(?:[eE][-+]\d\d?)?|[-+]?[1-9]\d{{0,2}},\d{{3}}(?:(?:,\d{{3}}){{0,8}}\.\d+|(?:,\d{{3}}){{1,8}})",
    re.ASCII,
)
DECIMAL_COMMA = re.compile(rf"{WHOLE},\d\d?", re.ASCII)
# Thousands that are set apart by spaces or apostrophes, or by points before a decimal comma.
SPACED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[ '\u2019\u00a0\u202f]\d{3}){1,9}(?:[.,]\d+)?", re.ASCII)
DOTTED = re.compile(r"[-+]?[1-9]\d{0,2}(?:\.\d{3}){1,9},\d+", re.ASCII)
EXACT_INTEGERS = 2**53

Scalar = str | int | float | bool


def as_text(value: Scalar) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    if len(text) <= INDEXED_CHARACTERS:
        return text
    return text[:INDEXED_CHARACTERS] + hashlib.sha256(text.encode()).hexdigest()


def as_number(value: Scalar) -> float | None:
    if isinstance(value, str):
        if DECIMAL_COMMA.fullmatch(value) or DOTTED.fullmatch(value):
            return float(value.replace(".", "").replace(",", "."))
        if SPACED.fullmatch(value):
            return float(re.sub(r"[^-\d.]", "", value.replace(",", ".")))
        return float(value.replace(",", "")) if POINTED.fullmatch(value) else None
    return None if isinstance(value, bool) or not abs(value) < 1e300 else float(value)


def implied(metadata: Mapping[int, Mapping[str, Any]]) -> dict[tuple[int, str, str], float | None]:
    """From metadata by image key: the number, if any, by (key, field, text)."""
    return {
        (key, as_text(field), as_text(value)): as_number(value)
        for key, document in metadata.items()
        for field, value in _flattened(document, "")
    }


def add(connection: Connection, collection_id: int, metadata: Mapping[int, Mapping[str, Any]]) -> None:
    """By image key. They go when their image does."""
    if rows := implied(metadata):
        values = [
            {"key": k, "field": field, "text": text, "number": n} for (k, field, text), n in rows.items()
        ]
        connection.execute(insert(facts).values(collection_id=collection_id), values)


def forget(connection: Connection, collection_id: int, key: int) -> None:
    connection.execute(delete(facts).where(facts.c.collection_id == collection_id, facts.c.key == key))


def is_used(connection: Connection, collection_id: int, field: str) -> bool:
    return bool(connection.scalar(select(exists().where(*of_field(collection_id, field)))))


def groups(
    connection: Connection, collection_id: int, field: str, keys: Sequence[int]
) -> dict[int, tuple[str, str]]:
    """(value, image id) for those images that have the field. Of a list, the first value in order counts."""
    found: dict[int, tuple[str, str]] = {}
    statement = select(facts.c.key, func.min(facts.c.text), func.min(images.c.id)).join_from(facts, images)
    statement = statement.where(*of_field(collection_id, field)).group_by(facts.c.key)
    for start in range(0, len(keys), 10_000):
        rows = connection.execute(statement.where(facts.c.key.in_(keys[start : start + 10_000])))
        found.update((key, (value, image_id)) for key, value, image_id in rows)
    return found


def keys_with(connection: Connection, collection_id: int, field: str, texts: Sequence[str]) -> list[int]:
    statement = select(facts.c.key).where(*of_field(collection_id, field))
    chunks = (texts[start : start + 10_000] for start in range(0, len(texts), 10_000))
    return [key for chunk in chunks for key in connection.scalars(statement.where(facts.c.text.in_(chunk)))]


def of_field(collection_id: int, field: str) -> tuple:
    return facts.c.collection_id == collection_id, facts.c.field == as_text(field)


def _flattened(value: Any, path: str) -> Iterator[tuple[str, Scalar]]:
    if isinstance(value, Mapping):
        for name, part in value.items():
            yield from _flattened(part, f"{path}.{name}" if path else name)
    elif isinstance(value, list):
        for part in value:
            yield from _flattened(part, path)
    elif value is not None:
        yield path, value
