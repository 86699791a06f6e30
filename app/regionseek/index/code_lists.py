"""A block of keypoints' binary codes, in a list for each word.

A list is in order of the codes' first few bits, so a search can skip the runs whose prefix is far from its
own (multi-index hashing: Norouzi, Punjani and Fleet, 2012).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numba
import numpy as np
from numba.extending import intrinsic

from regionseek.index.lists import Lists, pointer
from regionseek.values import Arrays, Signature, read_only

BITS = 64
RADIUS = 16
"""Codes match if they differ in fewer bits than this."""
MIRROR = np.uint64(0xFFFF_FFFF << 32)
PREFIX_BITS = 6
PREFIXES = 1 << PREFIX_BITS
DISTANCES = np.bitwise_count(np.arange(PREFIXES))
"""From a prefix to each of the others, by their XOR."""
LEAST_RUN = 8
"""Lists whose runs would be shorter are read whole."""
STRIDE = 32
"""Postings that the vector units look over at once. Few strides hold a match."""


class Matches(NamedTuple):
    """For each asked keypoint and each image that has a match for it, as it is or mirrored: the nearest."""

    keypoints: np.ndarray
    rows: np.ndarray
    mirrored: np.ndarray
    distances: np.ndarray


@dataclass(frozen=True)
class CodeLists:
    keys: np.ndarray
    lists: Lists
    """Their values are the codes."""
    runs: np.ndarray
    """(lists, PREFIXES + 1): the bounds of each prefix's run. Or (lists, 2), if a list is one run."""

    @classmethod
    def of(cls, keys: Sequence[int], signatures: Sequence[Signature]) -> Self:
        words, codes = (np.concatenate([each.arrays[n] for each in signatures]) for n in ("words", "codes"))
        rows = np.arange(len(keys), dtype=np.uint16).repeat(
            [len(each.arrays["words"]) for each in signatures]
        )
        prefixes = codes[:, 0] % PREFIXES
        order = np.argsort(prefixes, kind="stable")
        lists = Lists.of(words[order], rows[order], codes.view("<u8")[order, 0])
        counts = lists.lengths[:, None]
        if len(words) > LEAST_RUN * PREFIXES * len(counts):
            runs = words.astype(np.int32) * PREFIXES + prefixes
            counts = np.bincount(runs, minlength=PREFIXES * (lists.words[-1] + 1)).reshape(-1, PREFIXES)[
                lists.words
            ]
        starts = np.pad(counts.cumsum(axis=1), [(0, 0), (1, 0)]).astype(np.uint32)
        return cls(np.array(keys, np.int64), lists, starts)

    def arrays(self) -> Arrays:
        return {"keys": self.keys, "runs": self.runs, **self.lists.arrays()}

    @classmethod
    def restored(cls, arrays: Arrays) -> Self:
        return cls(arrays["keys"], Lists(arrays), arrays["runs"])

    def matches(self, words: np.ndarray, codes: np.ndarray, live: np.ndarray, slack: int) -> Matches:
        """Among the `live` rows, and the codes whose prefix is within `slack` bits of the asked one's."""
        whole = slack >= PREFIX_BITS or self.runs.shape[1] == 2
        runs = np.ascontiguousarray(self.runs[:, [0, -1]]) if whole else self.runs
        flips = np.flatnonzero((0 if whole else slack) >= DISTANCES)
        asked = self.lists.numbers(words), codes.view("<u8")[:, 0].copy()
        found = _nearest(self.lists.addresses, read_only(runs), flips, *asked, live, slack)
        return Matches(found >> 21, found >> 5 & 0xFFFF, found >> 4 & 1, found & 15)


def _count_bits(typing: Any, number: Any) -> Any:
    return numba.int64(numba.uint64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


_bits: Any = intrinsic(_count_bits)


@numba.njit(cache=True, nogil=True)
def _nearest(
    addresses: np.ndarray,
    runs: np.ndarray,
    flips: np.ndarray,
    numbers: np.ndarray,
    codes: np.ndarray,
    live: np.ndarray,
    slack: int,
) -> np.ndarray:
    """Each match as one number: its keypoint, then 16 bits of row, 1 for the mirror and 4 of distance."""
    found, latest = [0], np.zeros(2 * len(live), np.int32)
    near = np.empty(2 * runs[:, -1].max() if len(runs) else 0, np.int64)
    for keypoint in np.flatnonzero(numbers >= 0):
        number, first = numbers[keypoint], len(found)
        held = numba.carray(pointer(addresses[number, 0]), runs[number, -1], np.uint64)
        rows = numba.carray(pointer(addresses[number, 1]), runs[number, -1], np.uint16)
        for each in near[: _scan(held, runs[number], flips, codes[keypoint], slack, near)]:
            row = np.int64(rows[each >> 5])
            match, side = keypoint << 21 | row << 5 | each & 31, 2 * row + (each >> 4 & 1)
            if latest[side] >= first:
                found[latest[side]] = min(found[latest[side]], match)
            elif live[row]:
                latest[side] = len(found)
                found.append(match)
    return np.array(found)[1:]


@numba.njit(cache=True, nogil=True)
def _scan(
    held: np.ndarray, runs: np.ndarray, flips: np.ndarray, code: np.uint64, slack: int, near: np.ndarray
) -> int:
    """Writes a list's matches to `near`, each as its place, the mirror and the distance. Returns how many."""
    count, own = 0, np.int64(code) & (len(runs) - 2)
    for flip in flips:
        start, end = int(runs[own ^ flip]), int(runs[(own ^ flip) + 1])
        for first in range(start, end, STRIDE):
            if first + STRIDE <= len(held) and not _any_match(held, first, code):
                continue
            for place in range(first, min(first + STRIDE, end)):
                for mirrored in range(2):
                    differing = held[place] ^ code ^ (MIRROR * np.uint64(mirrored))
                    if _bits(differing) < RADIUS and _bits(differing & np.uint64(PREFIXES - 1)) <= slack:
                        near[count] = place << 5 | mirrored << 4 | _bits(differing)
                        count += 1
    return count


@numba.njit(cache=True, nogil=True, inline="always")
def _any_match(held: np.ndarray, first: int, code: np.uint64) -> bool:
    least = BITS
    for step in range(STRIDE):
        differing = held[np.uint64(first + step)] ^ code
        least = min(least, _bits(differing), _bits(differing ^ MIRROR))
    return least < RADIUS
