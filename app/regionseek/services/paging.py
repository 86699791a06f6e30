"""Cutting a page from the one fixed order of a search: scored images by score and id, then the rest by id."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np
from sqlalchemy import Connection

from regionseek.storage import images
from regionseek.storage.images import Image
from regionseek.values import Ranking


@dataclass(frozen=True)
class Order:
    """A ranking behind the query's twins. No score may put a look-alike before the very same file."""

    keys: np.ndarray
    scores: np.ndarray
    sources: np.ndarray
    """Each image's row in the ranking; -1 for a twin."""

    @classmethod
    def of(cls, ranking: Ranking, twins: Sequence[int]) -> Self:
        is_twin = np.isin(ranking.keys, twins)
        others = np.flatnonzero(~is_twin)
        above_others = np.nextafter(ranking.scores[others].max(initial=-np.inf), np.float32(np.inf))
        best = max(ranking.scores[0], above_others) if len(ranking) else 1
        return cls(
            np.concatenate([np.array(twins, np.int64), ranking.keys[others]]),
            np.concatenate([np.full(len(twins), best, np.float32), ranking.scores[others]]),
            np.concatenate([np.full(len(twins), -1), others]),
        )


def scored(
    connection: Connection, collection_id: int, keys: np.ndarray, scores: np.ndarray, page: slice
) -> list[tuple[int, Image]]:
    """(row, image) for a part of a ranking. Only that part, and the ties at its ends, are read."""
    start, stop, _ = page.indices(len(keys))
    if start >= stop:
        return []
    first = int(np.searchsorted(-scores, -scores[start], "left"))
    last = int(np.searchsorted(-scores, -scores[stop - 1], "right"))
    rows = list(
        zip(range(first, last), _read(connection, collection_id, keys[first:last].tolist()), strict=True)
    )
    rows.sort(key=lambda row: (-scores[row[0]], row[1].id))
    return rows[start - first : stop - first]


def unscored(connection: Connection, collection_id: int, ranked: np.ndarray, page: slice) -> list[Image]:
    """The part of a page that lies past the end of the ranking."""
    if page.stop <= len(ranked):
        return []
    taken = set(ranked.tolist())
    rest = (key for key in images.keys_by_id(connection, collection_id, page.stop) if key not in taken)
    keys = islice(rest, max(page.start - len(ranked), 0), page.stop - len(ranked))
    return _read(connection, collection_id, list(keys))


def _read(connection: Connection, collection_id: int, keys: Sequence[int]) -> list[Image]:
    found = images.by_keys(connection, collection_id, keys)
    return [found[key] for key in keys]
