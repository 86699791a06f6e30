import base64

import pytest
from PIL import ExifTags, Image

from regionseek.ranking.fusion import FUSIONS
from tests.harness import Collection, in_process, names, ok, problem
from tests.pictures import jpeg, jpegs, saved, scene


def overlap(box, x, y, width, height):
    across = min(box["x"] + box["width"], x + width) - max(box["x"], x)
    down = min(box["y"] + box["height"], y + height) - max(box["y"], y)
    both = max(across, 0) * max(down, 0)
    return both / (box["width"] * box["height"] + width * height - both)


def test_a_worn_copy_finds_its_original(album):
    for seed in range(0, 30, 6):
        assert album.search(jpeg(seed, quality=40))[0]["name"] == f"{seed}.jpg"


def test_a_box_finds_the_thing_and_says_where_it_lies_in_upright_pixels_of_the_original(collection):
    thing, poster, photo = (
        scene(77, (400, 400)),
        Image.new("RGB", (900, 600), "white"),
        Image.new("RGB", (1600, 1200)),
    )
    poster.paste(thing, (50, 100))
    photo.paste(thing.resize((600, 600)), (900, 500))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    collection.ingest(jpegs(range(8)) | {"sideways.jpg": saved(photo.rotate(90, expand=True), exif=exif)})
    hits = collection.search(saved(poster), box="50,100,400,400")
    assert (hits[0]["name"], hits[0]["width"], hits[0]["height"]) == ("sideways.jpg", 1600, 1200)
    assert overlap(hits[0]["box"], 900, 500, 600, 600) > 0.5
    assert all(hit["box"] for hit in hits if hit["score"] is not None)


def test_multipart_form_and_json_mean_the_same(album):
    image_id, [first, second, *_] = album.ids()["4.jpg"], album.summary()["systems"]
    form = {"box": "10,10,100,90", "systems": f"{first},{second}", "weights": f"{first}=3", "limit": "5"}
    body = {
        "collection": album.name,
        "box": {"x": 10, "y": 10, "width": 100, "height": 90},
        "systems": [first, second],
        "weights": {first: 3},
        "limit": 5,
    }
    hits = album.search(jpeg(4), **form)
    assert album.search(image_id=image_id, **form) == hits
    for subject in ({"image_id": image_id}, {"image": base64.b64encode(jpeg(4)).decode()}):
        assert ok(album.http.post("/search", json=body | subject))["results"] == hits


def test_each_fusion_rule_scores_in_its_own_way(album):
    rankings = [album.search(jpeg(100), fusion=rule, rerank=False, limit=30) for rule in FUSIONS]
    assert len({tuple(hit["score"] for hit in hits) for hits in rankings}) == len(FUSIONS)


def test_explain_gives_the_ranking_that_each_system_gives_alone(album):
    explained = album.search(jpeg(100), explain=True, limit=30)
    for system in album.summary()["systems"]:
        listed = [hit for hit in explained if system in hit["explain"]]
        listed.sort(key=lambda hit: hit["explain"][system]["rank"])
        assert [hit["explain"][system]["rank"] for hit in listed] == list(range(1, len(listed) + 1))
        assert (
            names(listed[:3])
            == names(album.search(jpeg(100), systems=system, rerank=False))[: len(listed[:3])]
        )


def test_a_weight_of_zero_leaves_a_system_out(album):
    first, *others = album.summary()["systems"]
    assert album.search(jpeg(100), weights=f"{first}=0") == album.search(jpeg(100), systems=",".join(others))


def test_an_empty_collection_gives_no_hits(alone):
    created, default = Collection(alone), Collection(alone, "default")
    ok(alone.http.post("/collections", json={"name": created.name}))
    assert created.search(jpeg(1)) == default.search(jpeg(1), box="0,0,9,9") == []
    problem(created.ask(b""), 422, "empty_file")
    ok(created.put("only", jpeg(1)))
    ok(created.delete("only"))
    assert created.search(jpeg(1)) == []


@pytest.mark.parametrize(
    ("data", "code"), [(b"", "empty_file"), (b"<html>", "not_an_image"), (jpeg(1)[:900], "damaged_image")]
)
def test_a_bad_query_picture_is_refused_with_the_cause(album, data, code):
    problem(album.ask(data), 422, code)


def test_a_query_over_a_limit_is_refused_with_the_limit(fresh):
    with in_process(fresh.model_copy(update={"max_pixels": 10_000, "max_file_bytes": 100_000})) as site:
        default = Collection(site, "default")
        assert "10,000" in problem(default.ask(jpeg(1)), 413, "too_many_pixels")
        assert "MAX_FILE_BYTES" in problem(default.ask(bytes(3 << 20)), 413, "too_large")


@pytest.mark.parametrize(
    ("fields", "code", "mentions"),
    [
        ({"box": "1,2,3"}, "bad_box", "x,y,width,height"),
        ({"box": ""}, "bad_box", "x,y,width,height"),
        ({"box": "nan,1,inf,1"}, "bad_box", "x,y,width,height"),
        ({"box": '{"x": 1, "y": 1, "w": 5, "h": 5}'}, "bad_box", "width"),
        ({"fusion": "sum"}, "unknown_choice", "combmnz"),
        ({"systems": "surf"}, "unknown_choice", "keypoints"),
        ({"weights": "surf=1"}, "unknown_choice", "keypoints"),
        ({"weights": "keypoints=-1"}, "invalid_request", "weight"),
        ({"weights": "keypoints=nan"}, "invalid_request", "weight"),
        ({"weights": "{keypoints"}, "invalid_request", "JSON"),
        ({"limit": "10001"}, "invalid_request", "10000"),
        ({"limit": ["1", "2"]}, "invalid_request", "limit"),
        ({"offset": "-1"}, "invalid_request", "offset"),
        ({"limt": "5"}, "unknown_field", "limit"),
        ({"image_id": "x"}, "invalid_request", "either"),
    ],
)
def test_a_bad_field_is_refused_with_what_to_change(album, fields, code, mentions):
    assert mentions in problem(album.ask(jpeg(1), **fields), 422, code)


def test_an_unknown_collection_or_image_is_a_404(album):
    assert album.name in problem(Collection(album.site).ask(jpeg(1)), 404, "unknown_collection")
    problem(album.ask(image_id="nobody"), 404, "unknown_image")
