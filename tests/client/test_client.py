import io
import uuid
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image

from regionseek.client import Box, Client, Conflict, Invalid, NotFound, Upload, collection, images
from regionseek.client.uploads import batches
from regionseek.filenames import sendable
from tests.pictures import jpeg, saved, scene


@pytest.fixture(scope="module")
def client(server):
    with Client(server.url) as client:
        yield client


@pytest.fixture
def photos(client):
    return client.collection(f"c{uuid.uuid4().hex[:8]}")


@pytest.fixture(scope="module")
def five(client):
    five = client.collection(f"c{uuid.uuid4().hex[:8]}")
    five.ingest(Upload(jpeg(n), id=f"0{n}", metadata={"n": n}) for n in range(5))
    return five


def test_a_picture_is_found_however_a_program_holds_it(five, tmp_path):
    (path := tmp_path / "query.jpg").write_bytes(jpeg(3))
    written = io.BytesIO()
    scene(3).save(written, "PNG")
    with path.open("rb") as file:
        forms = [
            path,
            str(path),
            jpeg(3),
            file,
            written,
            scene(3),
            scene(3).convert("CMYK"),
            np.asarray(scene(3)),
        ]
        assert [each.results[0].id for each in five.search_many(forms, limit=1)] == ["03"] * len(forms)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF", "PNG"])
def test_a_pil_image_keeps_its_orientation(photos, kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = Image.open(io.BytesIO(saved(scene(0).transpose(Image.Transpose.ROTATE_90), kind, exif=exif)))
    photos.images.put("a", sideways)
    shown = np.asarray(Image.open(io.BytesIO(photos.images.preview("a"))), float)
    assert np.abs(shown - np.asarray(scene(0))).mean() < 15


@pytest.mark.parametrize("array", [np.zeros((8, 8, 3)), np.zeros((3, 8, 8), np.uint8)])
def test_an_array_whose_meaning_is_unclear_is_refused(five, array):
    with pytest.raises(Invalid, match="uint8 RGB"):
        five.search(array)


def test_a_box_is_taken_in_any_form(five):
    for box in Box(10, 20, 100, 80), (10, 20, 100, 80), np.float32([10.2, 20, 100, 79.9]), "10,20,100,80":
        assert five.search(image_id="02", box=box, limit=1)[0].box == Box(10, 20, 100, 80)


def test_listings_are_paged(five):
    assert [image.id for image in five.images.where(page_size=2)] == ["00", "01", "02", "03", "04"]
    assert [image.id for image in five.images.where({"n": {"gt": 2}}, page_size=1)] == ["03", "04"]


def test_errors_have_a_type_and_the_services_code(five):
    for kind, code, call in (
        (Invalid, "not_an_image", lambda: five.search(b"text")),
        (Invalid, "unknown_field", lambda: five.search(image_id="01", limti=3)),
        (Invalid, "invalid_request", lambda: five.search(image_id="01", systems=[])),
        (Conflict, "conflict", five.create),
        (NotFound, "unknown_image", lambda: five.images.get("a?b#c %2F")),
    ):
        with pytest.raises(kind) as raised:
            call()
        assert raised.value.code == code


@pytest.mark.parametrize("image_id", ["..", ".", "", "../.."])
def test_an_id_never_reaches_beyond_its_image(five, image_id):
    with pytest.raises(Invalid):
        five.images.delete(image_id)
    assert five.summary().images == 5


def test_a_big_ingest_is_split_and_namesakes_keep_their_own_metadata(photos, monkeypatch):
    monkeypatch.setattr(collection, "BATCH_FILES", 2)
    monkeypatch.setattr(images, "MOST_IDS", 3)
    uploads = [Upload(jpeg(n), name, metadata={"id": n}) for n, name in enumerate("abcc")]
    assert [job.indexed for job in photos.ingest(uploads)] == [2, 1, 1]
    held = list(photos.images)
    assert sorted((image.metadata["id"], image.name) for image in held) == list(enumerate("abcc"))
    assert photos.images.delete_many([image.id for image in held]).deleted == 4


def test_batches_keep_within_their_bytes_and_leave_files_on_disk(tmp_path):
    paths = [tmp_path / name for name in "abcd"]
    for path, size in zip(paths, [400, 400, 5000, 400], strict=True):
        path.write_bytes(bytes(size))
    found = [[file.content for file in batch.files] for batch in batches(paths, 100, 1000)]
    assert found == [paths[:2], [paths[2]], [paths[3]]]


def test_one_path_is_not_taken_for_a_list_of_them(photos):
    for one in "a.jpg", Path("a.jpg"), jpeg(0), np.asarray(scene(0)):
        with pytest.raises(TypeError):
            photos.ingest(one)


def test_a_file_has_the_same_name_in_an_ascii_locale():
    assert sendable(b"caf\xc3\xa9 \xe9.jpg".decode("ascii", "surrogateescape")) == "café %E9.jpg"
