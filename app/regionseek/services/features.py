"""Signatures as rows for a classifier, whatever encoders made them."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from regionseek.index.base import Index
from regionseek.index.codes import Codes
from regionseek.index.postings import Postings
from regionseek.index.vectors import RegionVectors
from regionseek.profiles.profile import Profile
from regionseek.values import Arrays, Signature, unit

COLUMNS = 1 << 16
"""For each system: room for any vocabulary, so that rows made at different times line up."""


def _weighted_words(arrays: Arrays) -> tuple[np.ndarray, np.ndarray]:
    return arrays["words"], arrays["weights"]


def _counted_words(arrays: Arrays) -> tuple[np.ndarray, np.ndarray]:
    words, counts = np.unique_counts(arrays["words"])
    return words, np.sqrt(counts)


def _first_vector(arrays: Arrays) -> tuple[np.ndarray, np.ndarray]:
    """It stands for the whole picture, or for a query's box."""
    vector = arrays["vectors"][:1].ravel()
    return np.arange(len(vector)), vector


ENTRIES: dict[type[Index], Callable[[Arrays], tuple[np.ndarray, np.ndarray]]] = {
    Postings: _weighted_words,
    Codes: _counted_words,
    RegionVectors: _first_vector,
}
"""By kind of index: a signature's columns, rising, and their values."""


def feature_weights(profile: Profile, asked: Mapping[str, Signature] | None = None) -> dict[str, float]:
    """The profile's, but none counts for more than 1: a greater weight only makes up for scores that run low.

    The systems that find nothing in `asked`, as one of whole pictures does in a box, are left out.
    """
    return {
        name: min(system.weight, 1)
        for name, system in profile.systems.items()
        if system.weight and (asked is None or len(ENTRIES[system.encoder.index](asked[name].arrays)[0]))
    }


def feature_rows(
    profile: Profile,
    signatures: Sequence[Mapping[str, Signature]],
    weights: Mapping[str, float] | None = None,
) -> csr_array:
    """A row for each picture: its signatures side by side, each with its weight's share of a unit length.

    `weights` names the systems. By default they are `feature_weights`.
    """
    weights = weights or feature_weights(profile)
    blocks = [
        _rows(profile.systems[name].encoder.index, [by_system[name] for by_system in signatures])
        * np.float32(weight / sum(weights.values())) ** 0.5
        for name, weight in weights.items()
    ]
    return hstack(blocks, format="csr")


def _rows(kind: type[Index], signatures: Sequence[Signature]) -> csr_array:
    columns, values = zip(*(ENTRIES[kind](signature.arrays) for signature in signatures), strict=True)
    starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    entries = (
        np.concatenate([unit(each) for each in values]),
        np.concatenate(columns).astype(np.int32),
        starts,
    )
    return csr_array(entries, shape=(len(signatures), COLUMNS))
