import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_multipart.multipart import MultipartParser

from regionseek.api.multipart import Parts
from regionseek.errors import Invalid

PART = b'--edge\r\nContent-Disposition: form-data; name="files"; filename="%d.jpg"\r\n\r\n%b\r\n'
contents = st.lists(st.sampled_from([b"\r\n", b"\r", b"-", b"--", b"edg", b"\0", b"\r\n--edg"])).map(b"".join)


def fed(body, size=1 << 20):
    parts = Parts(io.BytesIO(), b"edge")
    for start in range(0, len(body), size):
        parts.write(body[start : start + size])
    return parts


def by_the_library(body):
    found = []
    callbacks = {
        "on_part_begin": lambda: found.append(bytearray()),
        "on_part_data": lambda data, start, end: found[-1].extend(data[start:end]),
    }
    MultipartParser(b"edge", callbacks).write(body)
    return found


@given(st.lists(contents, min_size=1, max_size=5), st.integers(1, 60))
def test_the_parts_are_those_of_python_multipart_however_the_body_is_cut(files, size):
    body = b"".join(PART % each for each in enumerate(files)) + b"--edge--\r\n"
    parts = fed(body, size)
    assert [part.content.read() for part in parts] == by_the_library(body) == files
    assert [part.content.name for part in parts] == [f"{n}.jpg" for n in range(len(files))]
    assert (len(parts), parts.count("files"), parts.count("urls")) == (len(files), len(files), 0)


def test_what_the_standard_allows_around_the_parts_is_passed_over():
    body = (
        b"A preamble.\r\n--edge \t\r\nContent-Type: text/plain\r\n"
        b"content-disposition: form-data; name=a\r\n\r\n1"
        b"\r\n--edge\r\nContent-Disposition: form-data; name=b\r\n\r\n--edge--\r\nAn epilogue.\r\n--edge\r\n"
    )
    found = [(part.field, part.is_file, part.content.read()) for part in fed(body)]
    assert found == [("a", False, b"1"), ("b", False, b"")]


def test_a_body_that_is_cut_anywhere_is_refused():
    body = PART % (1, b"one") + PART % (2, b"two") + b"--edge--"
    for size in range(len(body)):
        with pytest.raises(Invalid, match="closing boundary"):
            list(fed(body[:size]))


def test_a_part_with_no_name_is_refused():
    with pytest.raises(Invalid, match="Content-Disposition"):
        list(fed(b"--edge\r\nContent-Type: text/plain\r\n\r\n1\r\n--edge--"))
