import mmap

import numpy as np
import pytest

from regionseek.storage import sealed


def reopened(path, payload, damage=lambda data: data):
    path.write_bytes(damage(b"".join(sealed.pieces(payload))))
    with path.open("rb") as file:
        return sealed.opened(file)


@pytest.mark.parametrize("size", [1, sealed.PIECE_BYTES, sealed.PIECE_BYTES + 1])
def test_a_small_payload_comes_back_without_holding_a_descriptor(tmp_path, size):
    payload = np.random.default_rng(0).bytes(size)
    view = reopened(tmp_path / "file", payload)
    assert view == payload and view.readonly and isinstance(view.obj, bytes)


def test_a_large_payload_is_mapped_aligned_and_outlives_its_file(tmp_path):
    payload = np.arange(sealed.MAPPED_BYTES // 8 + 1)
    view = reopened(tmp_path / "file", memoryview(payload))
    (tmp_path / "file").unlink()
    found = np.frombuffer(view, payload.dtype)
    assert view.readonly and isinstance(view.obj, mmap.mmap) and found.ctypes.data % 64 == 0
    assert np.array_equal(found, payload)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-1],
        lambda data: data + b"\0",
        lambda data: bytes(len(data)),
        lambda data: bytes(sealed.SEAL_BYTES),
        lambda data: b"X" + data[1:],
        lambda data: data[-sealed.SEAL_BYTES :] + data[: -sealed.SEAL_BYTES],
    ],
)
def test_a_damaged_file_gives_nothing(tmp_path, damage):
    assert reopened(tmp_path / "file", b"some payload", damage) is None
