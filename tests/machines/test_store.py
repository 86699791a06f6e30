"""What a store promises, in a folder and in a bucket."""

import hashlib
import os
import traceback

import numpy as np
import pytest

from regionseek.errors import Invalid, StoreUnavailable
from regionseek.storage import sealed
from regionseek.storage.bucket import Bucket
from regionseek.storage.files import Folder
from regionseek.storage.store import MARK, Store
from tests.machines.relay import DOWN, refusal


def named(contents):
    return {hashlib.sha256(data).hexdigest(): data for data in contents}


@pytest.fixture(params=["folder", "bucket"])
def store(request, tmp_path):
    in_bucket = request.param == "bucket"
    files = Bucket(request.getfixturevalue("new_store")(), tmp_path) if in_bucket else Folder(tmp_path)
    store = Store(files, "database")
    store.put_mark()
    return store


def uses(store):
    return [
        lambda: store.blob("ab"),
        lambda: store.put_blobs({"ab": b"?"}),
        lambda: store.delete_blobs(["ab"]),
        lambda: store.index("token"),
        lambda: store.put_index("token", b"?"),
        lambda: store.listed("blobs"),
    ]


def test_originals_are_kept_listed_and_deleted(store):
    blobs = named([b"", os.urandom(6 << 20), *(b"%d" % number for number in range(40))])
    store.put_blobs(blobs)
    store.strays.put_blobs(named([b"set aside"]))
    assert list(store.sound_blobs(list(blobs))) == list(blobs.items())
    first, *others = blobs
    store.delete_blobs([first, "0" * 64])
    assert (store.listed("blobs"), store.blob(first), store.drafts()) == (set(others), None, [])


def test_an_altered_original_is_not_sound_until_it_is_put_again(store):
    [sha256] = blobs = named([b"picture"])
    store.put_blobs({sha256: b"altered"})
    assert store.sound_blob(sha256) is None
    store.put_blobs(blobs)
    assert store.sound_blob(sha256) == b"picture"


@pytest.mark.parametrize("size", [10, sealed.MAPPED_BYTES - 2, sealed.MAPPED_BYTES + 1])
def test_an_index_outlives_its_file_and_leaves_no_copy(store, size, tmp_path):
    data = np.random.default_rng(0).bytes(size)
    store.put_index("token", data)
    index = store.index("token")
    assert store.listed("indexes") == {"token"}
    store.delete_index("token")
    assert (bytes(index), store.index("token")) == (data, None)
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} <= {MARK}


@pytest.mark.parametrize("damaged", [b"", b"no checksum"])
def test_a_damaged_index_is_as_good_as_none(store, damaged):
    store.files.write({"indexes/token": damaged})
    assert store.index("token") is None


def test_a_store_that_has_vanished_is_unavailable_and_not_empty(store):
    store.files.delete([MARK])
    for use in uses(store):
        with pytest.raises(StoreUnavailable, match="gone"):
            use()


@pytest.mark.parametrize(
    ("answer", "told"),
    [(DOWN, "not answering"), (refusal(403, "InvalidToken", "x-amz-security-token:hush"), "InvalidToken")],
)
def test_trouble_with_a_bucket_names_its_cause_and_no_secret(s3, new_store, tmp_path, answer, told):
    store = Store(Bucket(new_store(), tmp_path))
    s3.refusal = answer
    for use in uses(store):
        with pytest.raises(StoreUnavailable, match=told) as raised:
            use()
        assert "hush" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("AWS_ENDPOINT_URL", "127.0.0.1:1"),
        ("AWS_ENDPOINT_URL", "http://key:hush@127.0.0.1:1"),
        ("AWS_ACCESS_KEY_ID", "hush\n"),
    ],
)
def test_a_malformed_variable_is_named_and_not_quoted(s3, tmp_path, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(Invalid, match=name) as raised:
        Bucket("s3://bucket", tmp_path)
    assert "hush" not in str(raised.value)
