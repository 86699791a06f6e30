"""Inverted lists of binary codes in FAISS: one list a word, whose ids are images' keys."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import faiss
import numpy as np

from regionseek.values import Arrays, Signature

BITS = 64
RADIUS = 16
"""Codes match if they differ in fewer bits than this."""


@dataclass(frozen=True)
class CodeLists:
    """Never changed once made."""

    lists: Any
    """A `faiss.IndexBinaryIVF`."""
    keys: np.ndarray
    deleted: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    """Those of `keys` whose postings await removal."""

    @classmethod
    def of(cls, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        words, codes = (
            np.concatenate([each.arrays[name] for each in signatures]) for name in ("words", "codes")
        )
        lists, words = _empty(int(signatures[0].arrays["size"][0])), words.astype(np.int64)
        ids = np.repeat(np.array(keys, np.int64), [len(each.arrays["words"]) for each in signatures])
        lists.add_core(len(ids), faiss.swig_ptr(codes), faiss.swig_ptr(ids), faiss.swig_ptr(words))
        return cls(lists, np.array(keys, np.int64))._compact()

    @classmethod
    def joined(cls, parts: Sequence["CodeLists"]) -> Self:
        lists = _empty(parts[0].lists.nlist)
        everything = lists.invlists.SUBSET_TYPE_ID_RANGE, 0, 2**62
        for part in parts:
            lists.ntotal += part.lists.invlists.copy_subset_to(lists.invlists, *everything)
        if len(deleted := np.concatenate([part.deleted for part in parts])):
            lists.remove_ids(faiss.IDSelectorBatch(deleted))
        keys = np.concatenate([part.keys for part in parts])
        return cls(lists, keys[~np.isin(keys, deleted)])._compact()

    def without(self, keys: Sequence[int]) -> Self:
        part = replace(self, deleted=np.union1d(self.deleted, self.keys[np.isin(self.keys, keys)]))
        return part if 2 * len(part.deleted) <= len(part.keys) else self.joined([part])

    def matches(self, words: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each asked code and each live image that matches it: its row, the key, the least distance."""
        lists = words.astype(np.int64)[:, None]
        ends, distances, keys = self.lists.range_search_preassigned(codes, RADIUS, lists, None)
        rows = np.repeat(np.arange(len(words)), np.diff(ends.astype(np.int64)))
        span = keys.max(initial=0) + 1  # Three columns sort far quicker as one number.
        pairs, distances = np.divmod(
            np.sort((rows * span + keys) * RADIUS + distances.astype(np.int64)), RADIUS
        )
        rows, keys = np.divmod(pairs, span)
        nearest = np.flatnonzero((np.diff(pairs, prepend=-1) > 0) & ~np.isin(keys, self.deleted))
        return rows[nearest], keys[nearest], distances[nearest]

    def arrays(self) -> Arrays:
        return {"lists": faiss.serialize_index_binary(self.lists), "keys": self.keys, "deleted": self.deleted}

    @classmethod
    def restored(cls, arrays: Arrays) -> Self:
        return cls(faiss.deserialize_index_binary(arrays["lists"]), arrays["keys"], arrays["deleted"])

    def _compact(self) -> Self:
        """Lists that grew a posting at a time hold up to twice the memory that they use; copies do not."""
        return self.restored(self.arrays())


def _empty(size: int) -> Any:
    lists = faiss.IndexBinaryIVF(faiss.IndexBinaryFlat(BITS), BITS, size)
    lists.is_trained = True  # Words are assigned by the encoder, so the quantiser stays empty.
    return lists
