"""Synthetic images' signatures, mixed from real ones so that they are neither duplicates nor easy noise."""

from collections.abc import Mapping, Sequence

import numpy as np

from regionseek.index.vectors import STEPS
from regionseek.values import Signature, unit

HOST_SHARE = (0.4, 0.8)
NOISE = 0.35
"""The length of the noise on a unit vector, which leaves a cosine of .94."""
NOISES = 1 << 16


class Filler:
    """Each image has the regions of a *host*, blended with those of a guest.

    It has as many keypoints as its host, drawn from all the pictures and with one bit in 16 flipped.
    """

    def __init__(self, real: Sequence[Mapping[str, Signature]]) -> None:
        self._pools = {system: Pool([each[system] for each in real]) for system in real[0]}
        self._real = len(real)

    def batch(self, seed: int, count: int) -> tuple[np.ndarray, list[dict[str, Signature]]]:
        """The hosts' places among the real images, and the signatures."""
        rng = np.random.default_rng(seed)
        hosts, guests = rng.integers(self._real, size=(2, count))
        shares = rng.uniform(*HOST_SHARE, count).astype(np.float32)
        columns = {system: pool.mixed(rng, hosts, guests, shares) for system, pool in self._pools.items()}
        return hosts, [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


class Pool:
    """One system's real signatures, end to end."""

    def __init__(self, real: Sequence[Signature]) -> None:
        self.arrays = {name: np.concatenate([each.arrays[name] for each in real]) for name in real[0].arrays}
        self.counts = np.array([len(next(iter(each.arrays.values()))) for each in real])
        self.starts = np.cumsum(self.counts) - self.counts
        if "vectors" in self.arrays:
            noises = np.random.default_rng(0).standard_normal((NOISES, self.arrays["vectors"].shape[1]))
            self.noises = NOISE * unit(noises)

    def mixed(
        self, rng: np.random.Generator, hosts: np.ndarray, guests: np.ndarray, shares: np.ndarray
    ) -> list[Signature]:
        counts = self.counts[hosts]
        ends = np.cumsum(counts)
        if "vectors" in self.arrays:
            within = np.arange(ends[-1]) - (ends - counts).repeat(counts)
            own = self.starts[hosts].repeat(counts) + within
            other = self.starts[guests].repeat(counts) + within % self.counts[guests].repeat(counts)
            vectors, share = self.arrays["vectors"], shares.repeat(counts)[:, None]
            blend = unit(share * vectors[own] + (1 - share) * vectors[other])
            blend += self.noises[rng.integers(NOISES, size=len(blend))]
            arrays = {
                "vectors": np.rint(STEPS * unit(blend)).astype(np.int8),
                "frames": self.arrays["frames"][own],
            }
        else:
            drawn = rng.integers(len(self.arrays["words"]), size=ends[-1])
            flips = np.bitwise_and.reduce(rng.bit_generator.random_raw((4, len(drawn))))
            codes = self.arrays["codes"].view(np.uint64)[drawn] ^ flips[:, None]
            arrays = {"words": self.arrays["words"][drawn], "codes": codes.view(np.uint8)}
        spans = zip((ends - counts).tolist(), ends.tolist(), strict=True)
        return [Signature({name: array[start:end] for name, array in arrays.items()}) for start, end in spans]
