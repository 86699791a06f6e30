"""Which images in Milvus are worth scoring exactly, though one answer holds only so many points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regionseek.index.parts import Parted
from regionseek.index.roster import Point, Roster
from regionseek.values import Ranking, Signature

MOST_HITS = 16_384
"""Milvus's limit."""
LEAST_HITS = 256
MOST_PAGES = 8
"""Only a flood of ties, or of products above the query's own, is cut short by this."""
MOST_LISTED = 1 << 17
"""Keys in one filter, which is then about a megabyte."""
LISTED_SHARE = 1 / 4
"""If fewer images are eligible, Milvus is told which. Otherwise it is cheaper to sift its answer."""
LEAST_READ = 20_000
"""Eligible images whose vectors a search reads."""
NO_KEYS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Wish:
    point: Point
    depth: int
    score: Callable[[np.ndarray], np.ndarray]
    """From products. It never exceeds the product."""
    error: float
    """By which Milvus's products may differ from the true ones."""
    points_an_image: int = 1
    read: float = 1
    """The share of the points that Milvus must read, if all are eligible."""

    def bar(self, found: Ranking) -> float:
        """An image whose estimate is lower is not among the best."""
        return found.scores[self.depth - 1] - 2 * self.error if len(found) >= self.depth else -np.inf


class Far(Parted[Roster]):
    """The parts of an index that lie in Milvus, all in one table."""

    def held(self, keys: np.ndarray) -> np.ndarray:
        """The live ones among these keys, rising."""
        keys = np.unique(keys)
        return np.concatenate([NO_KEYS, *(keys[part.find(keys)[1]] for part in self.parts)])

    def signatures(self, keys: np.ndarray) -> dict[int, Signature]:
        tokens = [part.block.token for part in self.parts]
        return self.parts[0].block.table.signatures(keys, tokens) if tokens else {}

    def proposed(self, wish: Wish, allowed: np.ndarray | None) -> np.ndarray:
        """The keys of eligible images, among which are the best."""
        masks = [part.eligible(allowed) for part in self.parts]
        count, total = sum(map(np.count_nonzero, masks)), sum(map(len, masks))
        read = max(wish.read * total, LEAST_READ) / max(count, 1)
        if count > 2 * wish.depth and count >= LISTED_SHARE * total:
            span = range(self.parts[0].block.keys[0], self.parts[-1].block.keys[-1] + 1)
            # It finds too few if the filter bars nearly all that is like the query.
            if len(found := self._paged(wish, span, allowed, read, count / total)) >= wish.depth:
                return _best(wish, [found])
        keys = np.concatenate([NO_KEYS, *(p.block.keys[m] for p, m in zip(self.parts, masks, strict=True))])
        if count <= 2 * wish.depth:
            return keys
        lists = np.split(keys, range(MOST_LISTED, count, MOST_LISTED))
        return _best(wish, [self._paged(wish, each, allowed, read, 1) for each in lists])

    def _paged(
        self, wish: Wish, among: range | np.ndarray, allowed: np.ndarray | None, read: float, useful: float
    ) -> Ranking:
        """Eligible images by estimate, until no other can be among the best.

        Each page leaves out the images of those before. A `useful` share of the hits should be eligible.
        """
        table, seen, found = self.parts[0].block.table, NO_KEYS, Ranking.of(NO_KEYS, np.empty(0))
        count = int(max(2 * wish.depth * wish.points_an_image / useful, LEAST_HITS))
        for _ in range(MOST_PAGES):
            count = min(count, MOST_HITS)
            hits, products = table.nearest(wish.point, among, seen, count, min(read, 1))
            keys, firsts = np.unique(hits, return_index=True)
            kept = np.isin(keys, self.held(keys)) & (True if allowed is None else allowed[keys])
            scores = wish.score(products[firsts[kept]])
            found = Ranking.of(np.append(found.keys, keys[kept]), np.append(found.scores, scores))
            if len(hits) < count:
                if read >= 1:
                    break
                read = 1  # It has used up the clusters that were read.
            elif products[-1] < wish.bar(found):
                break
            seen, count = np.append(seen, keys), 4 * count
        return found


def _best(wish: Wish, several: list[Ranking]) -> np.ndarray:
    keys, scores = (np.concatenate([getattr(each, name) for each in several]) for name in ("keys", "scores"))
    found = Ranking.of(keys, scores, 2 * wish.depth + LEAST_HITS)
    return found.keys[found.scores >= wish.bar(found)]
