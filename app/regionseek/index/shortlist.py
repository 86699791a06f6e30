"""Which images of a vector index are worth scoring exactly: all of a few, or those that sketches favour."""

from collections.abc import Sequence

import numpy as np

from regionseek.index.vector_rows import VectorRows

EXACT_BYTES = 64 << 20
"""Up to this many bytes of eligible vectors are all scored, which takes about 4 ms."""
RESCORED = 4
"""Images scored exactly, for each that is wanted."""
LEAST_RESCORED = 400
MANY_BLOCKS = 8
GROWTH = 4
ROUNDS = 5


def contenders(
    blocks: Sequence[VectorRows], eligible: Sequence[np.ndarray], vector: np.ndarray, depth: int
) -> list[np.ndarray]:
    """For each block, some of the rows that are `eligible` in it."""
    counts = [int(np.count_nonzero(each)) for each in eligible]
    size = sum(block.vectors.nbytes * n / len(block.keys) for block, n in zip(blocks, counts, strict=True))
    wanted = max(RESCORED * depth, LEAST_RESCORED)
    sketched = {
        place: (block, eligible[place])
        for place, block in enumerate(blocks)
        if block.sketch and counts[place]
    }
    favoured = _favoured(sketched, vector, wanted) if size > EXACT_BYTES else {}
    return [
        favoured[place] if place in favoured else np.flatnonzero(each) for place, each in enumerate(eligible)
    ]


def _favoured(
    blocks: dict[int, tuple[VectorRows, np.ndarray]], vector: np.ndarray, wanted: int
) -> dict[int, np.ndarray]:
    """The `wanted` best images of all these blocks, by estimate; nothing if they cannot find so many.

    Each is first asked for its share. Images that are alike often arrive together, so a block whose last
    answer is still among the best is asked for more.
    """
    found: dict[int, tuple[np.ndarray, np.ndarray]] = {}
    floors: dict[int, float] = {}
    # The more images there are, the nearer the best of them lie, and so in fewer lists.
    asking, effort = list(blocks), 1 if len(blocks) <= MANY_BLOCKS else 0.5
    for turn in range(ROUNDS if blocks else 0):
        for place in asking:
            block, eligible = blocks[place]
            assert block.sketch
            # Several regions of an image tend to match.
            count = (
                min(len(block.vectors) // len(block.keys) + 1, 8) * wanted * GROWTH**turn // len(blocks) + 1
            )
            rows, cosines = block.sketch.best(vector, eligible, count, effort * 2**turn)
            rows, firsts = np.unique(rows, return_index=True)
            found[place], floors[place] = (
                (rows, cosines[firsts]),
                cosines[-1] if len(cosines) == count else -np.inf,
            )
        estimates = np.concatenate([cosines for _, cosines in found.values()])
        least = np.partition(estimates, -wanted)[-wanted] if len(estimates) >= wanted else -np.inf
        if not (asking := [place for place in blocks if floors[place] >= least]):
            return {place: rows[cosines >= least] for place, (rows, cosines) in found.items()}
    return {}
