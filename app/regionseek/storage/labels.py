"""A metadata field's values as labels to learn from. An image with a list there has several.

Samples go by content hash, so they are as good as random, yet the same whatever the order of the uploads.
"""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from regionseek.storage.facts import of_field
from regionseek.storage.tables import facts, images


@dataclass(frozen=True)
class Example:
    key: int
    label: str


def sample(
    connection: Connection, collection_id: int, field: str, *, most: int, each: int, least: int = 1
) -> list[Example]:
    """Labels with `least` images or more take turns, until there are `most` examples, or `each` of each."""
    by_content = images.c.sha256, images.c.page, images.c.id
    turn = func.row_number().over(partition_by=facts.c.text, order_by=by_content).label("turn")
    size = func.count().over(partition_by=facts.c.text).label("size")
    turns = select(facts.c.key, facts.c.text, images.c.sha256, turn, size).join_from(facts, images)
    c = turns.where(*of_field(collection_id, field)).subquery().c
    rows = select(c.key, c.text).where(c.turn <= each, c.size >= least).order_by(c.turn, c.sha256, c.text)
    return [Example(*row) for row in connection.execute(rows.limit(most))]


def keys(connection: Connection, collection_id: int, field: str) -> list[int]:
    """Of the images that have a label."""
    return list(connection.scalars(select(facts.c.key).where(*of_field(collection_id, field)).distinct()))
