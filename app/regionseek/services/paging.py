"""Cutting a page from a search: scored images by score and id, then the other eligible ones by id."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from regionseek.services.order import Order
from regionseek.storage import facts, images, selecting
from regionseek.storage.filters import Filter
from regionseek.storage.images import Image


@dataclass(frozen=True)
class Pager:
    connection: Connection
    collection_id: int
    page: slice
    only: Filter | None
    group_by: str | None
    thresholded: bool
    """Then images that no system scored are left out."""

    def cut(self, order: Callable[[np.ndarray], Order], allowed: np.ndarray) -> tuple[Order, list[Image]]:
        """The page's images, the first of which are those of the order that comes with them."""
        ranked, rest = (
            self._grouped(order, allowed, self.group_by) if self.group_by else self._plain(order, allowed)
        )
        scored, found = self._scored(ranked)
        if self.thresholded or self.page.stop <= len(ranked) or not rest.any():
            return scored, found
        most = None if self.group_by else self.page.stop
        keys = np.array(selecting.by_id(self.connection, self.collection_id, self.only, most), np.int64)
        keys = keys[rest[keys]]
        keys = keys[self._leaders(keys, np.zeros(len(keys)), self.group_by)[0]] if self.group_by else keys
        keys = keys[max(self.page.start - len(ranked), 0) : self.page.stop - len(ranked)]
        return scored, found + self._read(keys.tolist())

    def _plain(self, order: Callable[[np.ndarray], Order], allowed: np.ndarray) -> tuple[Order, np.ndarray]:
        ranked = order(allowed)
        return ranked, _without(allowed, ranked.keys)

    def _grouped(
        self, order: Callable[[np.ndarray], Order], allowed: np.ndarray, field: str
    ) -> tuple[Order, np.ndarray]:
        """A few large groups may fill the shortlist, so it asks again without them until the page is full."""
        ranked = None
        while True:
            more = order(allowed)
            rows, values = self._leaders(more.keys, more.scores, field)
            ranked = ranked.then(more[rows]) if ranked and more else ranked or more[rows]
            if not more or len(ranked) >= self.page.stop:
                return ranked, allowed
            members = facts.keys_with(self.connection, self.collection_id, field, values)
            allowed = _without(_without(allowed, members), more.keys)

    def _leaders(self, keys: np.ndarray, scores: np.ndarray, field: str) -> tuple[np.ndarray, list[str]]:
        """The row of each group's best image, and the groups. An image without the field stands alone."""
        groups = facts.groups(self.connection, self.collection_id, field, keys.tolist())
        best: dict[str | int, tuple[float, str, int]] = {}
        for row, (key, score) in enumerate(zip(keys.tolist(), scores.tolist(), strict=True)):
            group, image_id = groups.get(key, (key, ""))
            best[group] = min(best.get(group, (np.inf, "", 0)), (-score, image_id, row))
        rows = np.array(sorted(row for *_, row in best.values()), int)
        return rows, [group for group in best if isinstance(group, str)]

    def _scored(self, ranked: Order) -> tuple[Order, list[Image]]:
        """Only the page, and the ties at its ends, are read."""
        start, stop, _ = self.page.indices(len(ranked))
        if start >= stop:
            return ranked[np.arange(0)], []
        first = int(np.searchsorted(-ranked.scores, -ranked.scores[start], "left"))
        last = int(np.searchsorted(-ranked.scores, -ranked.scores[stop - 1], "right"))
        found = dict(enumerate(self._read(ranked.keys[first:last].tolist()), first))
        rows = sorted(found, key=lambda row: (-ranked.scores[row], found[row].id))[
            start - first : stop - first
        ]
        return ranked[np.array(rows)], [found[row] for row in rows]

    def _read(self, keys: Sequence[int]) -> list[Image]:
        found = images.by_keys(self.connection, self.collection_id, keys)
        return [found[key] for key in keys]


def _without(allowed: np.ndarray, keys: Sequence[int] | np.ndarray) -> np.ndarray:
    allowed = allowed.copy()
    allowed[keys] = False
    return allowed
