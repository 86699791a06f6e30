import gzip
import io
import struct
import tarfile
import zipfile
import zlib

import pytest

from regionseek.services.archives import DAMAGE, census, members
from tests.pictures import tarred, zipped

FILES = {"a": b"", "b" * 300: b"1" * 513, "é": b"1" * 512, "inner.tar": tarred({"c": b"1"}, "w")}


def read(archive):
    return {file.name: file.read() for file in members(io.BytesIO(archive))}


def tar_in(form):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w", format=form) as archive:
        (folder := tarfile.TarInfo("folder")).type = tarfile.DIRTYPE
        archive.addfile(folder)
        for name, content in FILES.items():
            (info := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


@pytest.mark.parametrize(
    "archive",
    [
        zipped(FILES),
        tar_in(tarfile.GNU_FORMAT),
        tar_in(tarfile.PAX_FORMAT),
        tarred(FILES),
        tarred(FILES, "w:xz"),
    ],
    ids=["zip", "gnu", "pax", "gz", "xz"],
)
def test_a_census_counts_what_unpacking_gives(archive):
    assert read(archive) == FILES
    assert census(io.BytesIO(archive), lambda *_: None) == (len(FILES), sum(map(len, FILES.values())))


@pytest.mark.parametrize(("name", "code_page"), [("表/写真.jpg", "shift_jis"), ("фото.jpg", "cp866")])
def test_a_zip_from_windows_keeps_its_names(name, code_page):
    local, data = name.encode(code_page), io.BytesIO()
    info = zipfile.ZipInfo("x" * len(local))
    info.extra = struct.pack("<HHBI", 0x7075, 5 + len(name.encode()), 1, zlib.crc32(local)) + name.encode()
    info.extra += struct.pack("<HH", 0xCAFE, 0)
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(info, b"1")
    assert read(data.getvalue().replace(info.filename.encode(), local)) == {name: b"1"}


PLAIN = tarred({"a": b"1", "b": b"2", "c": b"3"}, "w")


@pytest.mark.parametrize(
    "archive",
    [PLAIN[:1024] + b"?" + PLAIN[1025:], PLAIN[:1100], gzip.compress(PLAIN)[:-8] + bytes(8)],
    ids=["a damaged header", "a header cut short", "a wrong checksum"],
)
def test_a_damaged_tar_does_not_pass_for_a_shorter_one(archive):
    with pytest.raises(DAMAGE):
        read(archive)
