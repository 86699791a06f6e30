"""The one fixed order of a search's scored images, of which `limit` and `offset` only cut a part."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from regionseek.services.answering import Answer


@dataclass(frozen=True)
class Order:
    keys: np.ndarray
    scores: np.ndarray
    """Never rising."""
    answers: np.ndarray
    """The `Answer` that ranked each image; None for a twin of the query."""

    @classmethod
    def of(cls, answer: Answer, min_confidence: float | None) -> Self:
        """Twins come first: no score may put a look-alike before the very same file."""
        ranking, twins = answer.ranking, np.array(answer.question.twins, np.int64)
        best = max(answer.ranked.ranking.scores.max(initial=0), ranking.scores.max(initial=0))
        kept = answer.confidences(ranking.keys) >= min_confidence if min_confidence else slice(None)
        keys = np.concatenate([twins, ranking.keys[kept]])
        above_all = np.full(len(twins), np.nextafter(best, np.float32(np.inf)) if best else 1, np.float32)
        answers = np.full(len(keys), answer, object)
        answers[: len(twins)] = None
        return cls(keys, np.concatenate([above_all, ranking.scores[kept]]), answers)

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: np.ndarray) -> "Order":
        return Order(self.keys[rows], self.scores[rows], self.answers[rows])

    def then(self, later: "Order") -> "Order":
        """Both, with the later one's scores moved down so that they go on falling."""
        below = np.nextafter(self.scores[-1], np.float32(-np.inf))
        moved = np.minimum(later.scores - max(later.scores[0] - below, 0), below)
        pairs = (self.keys, later.keys), (self.scores, moved), (self.answers, later.answers)
        return Order(*map(np.concatenate, pairs))
