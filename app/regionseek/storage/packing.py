"""Arrays as bytes. Everything is safetensors, which holds data and never code."""

import json
import zlib
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from safetensors.numpy import load, save

from regionseek.values import Arrays, Regions, Signature


def pack(groups: Mapping[str, Arrays]) -> bytes:
    flat = {
        f"{group}/{name}": np.asarray(array, order="C")
        for group, arrays in groups.items()
        for name, array in arrays.items()
    }
    return save(flat)


def unpack(data: bytes) -> defaultdict[str, dict[str, np.ndarray]]:
    """A group that had no arrays comes back empty."""
    return _grouped(load(data))


def viewed(data: memoryview) -> defaultdict[str, dict[str, np.ndarray]]:
    """As `unpack`, but read-only views of `data`, which the library would copy."""
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(bytes(data[8:start]))
    return _grouped(
        {
            path: np.frombuffer(data[start:][slice(*each["data_offsets"])], _dtype(each["dtype"])).reshape(
                each["shape"]
            )
            for path, each in header.items()
        }
    )


def _dtype(name: str) -> str:
    """From a name such as U16 or F32."""
    return f"<{name[0].lower()}{int(name[1:]) // 8}"


def _grouped(flat: Arrays) -> defaultdict[str, dict[str, np.ndarray]]:
    groups: defaultdict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for path, array in sorted(flat.items()):
        group, _, name = path.partition("/")
        groups[group][name] = array
    return groups


def pack_regions(regions: Regions) -> bytes:
    places = {"frames": regions.frames, "areas": regions.areas}
    return zlib.compress(pack({"": places, "traits": regions.traits, "context": regions.context}), level=1)


def unpack_regions(data: bytes) -> Regions:
    groups = unpack(zlib.decompress(data))
    return Regions(groups[""]["frames"], groups[""]["areas"], groups["traits"], groups["context"])


def pack_signatures(signatures: Mapping[str, Signature]) -> bytes:
    return pack({system: signature.arrays for system, signature in signatures.items()})


def unpack_signatures(data: bytes) -> dict[str, Signature]:
    return {system: Signature(arrays) for system, arrays in unpack(data).items()}
