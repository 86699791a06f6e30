from unicodedata import normalize

import pytest

from regionseek.filenames import url_name
from regionseek.manifests import BadManifest, Line, matched, read_manifest


def pairs(files, names):
    found, strays = matched([Line(file, None, {}) for file in files], names)
    return {name: line.file for name, line in found.items()}, [line.file for line in strays]


@pytest.mark.parametrize(
    "text",
    [
        "file,id,sku\na.jpg,007,01",
        "ID;sku;File\n007;01;a.jpg\n007;01;a.jpg",
        '\ufeff [{"file": "a.jpg", "id": "007", "sku": "01"}]',
    ],
)
def test_ids_and_values_keep_their_leading_zeros(text):
    assert read_manifest(text.encode()) == [Line("a.jpg", "007", {"sku": "01"})]


def test_json_may_give_metadata_by_file():
    assert read_manifest(b'{"a.jpg": {"id": 1.5}}') == [Line("a.jpg", None, {"id": 1.5})]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,id\n,1", "Line 2 .* names no file"),
        ("file,id\na.jpg,1\nb.jpg,1", "id '1' more than once"),
        ("file,n\na/b.jpg,1\na\\b.jpg,2", "file 'a/b.jpg' more than once"),
        ('[{"file": "a.jpg", "id": 1.0}]', "neither text nor a whole number"),
        ('[{"file": "a.jpg"},]', "not valid JSON"),
        ('{"a.jpg": {"n": 1}, "a.jpg": {"n": 2}}', "key 'a.jpg' twice"),
        ('[{"file": "a.jpg", "price": NaN}]', "no NaN. Write null"),
        ('["a.jpg"]', "list of objects"),
    ],
)
def test_a_faulty_manifest_is_refused_with_the_cause(text, cause):
    with pytest.raises(BadManifest, match=cause):
        read_manifest(text.encode())


@pytest.mark.parametrize(
    "file", ["été/a.jpg", "./été/a.jpg", "a.jpg", "D:\\photos\\été\\a.jpg", normalize("NFD", "été/a.jpg")]
)
def test_a_line_finds_its_file_however_the_path_is_spelt(file):
    assert pairs([file], ["été/a.jpg", "été/ba.jpg"]) == ({"été/a.jpg": file}, [])


def test_a_line_whose_file_is_gone_does_not_take_a_namesake_that_has_its_own():
    assert pairs(["old/a.jpg", "a.jpg"], ["a.jpg"]) == ({"a.jpg": "a.jpg"}, ["old/a.jpg"])
    assert pairs(["a.jpg", "new/a.jpg"], ["new/a.jpg"]) == ({"new/a.jpg": "new/a.jpg"}, ["a.jpg"])


@pytest.mark.parametrize(
    ("files", "names"), [(["a.jpg"], ["x/a.jpg", "y/a.jpg"]), (["x/a.jpg", "y/a.jpg"], ["a.jpg"])]
)
def test_a_match_is_never_guessed(files, names):
    with pytest.raises(BadManifest, match="could be"):
        pairs(files, names)


def test_a_urls_name_holds_no_secret_and_tells_its_queries_apart():
    first, second = (url_name(f"https://me:secret@host/a.jpg?token=secret{n}") for n in (1, 2))
    assert (first.startswith("host/a.jpg?"), "secret" in first, first == second) == (True, False, False)
