import pytest
from PIL import Image

from regionseek.ranking.classifiers import CLASSIFIERS
from tests.harness import Collection, ok, problem
from tests.labelled import HUES, fill, relabel, tinted
from tests.pictures import saved

RED = saved(tinted("red", 900))


@pytest.fixture(scope="module")
def palette(site):
    return fill(Collection(site))


def ask(collection, image=None, **fields):
    files = None if image is None else {"image": ("query", image)}
    data = {"collection": collection.name, "field": "colour", **fields}
    return collection.http.post("/classify", data=data, files=files)


def labels(collection, image=None, **fields):
    return [guess["label"] for guess in ok(ask(collection, image, **fields))["labels"]]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("colour", HUES)
def test_a_new_picture_gets_its_label_first_and_scores_sum_to_one(palette, classifier, colour):
    reply = ok(ask(palette, saved(tinted(colour, 900)), classifier=classifier))
    scores = [guess["score"] for guess in reply["labels"]]
    assert (reply["labels"][0]["label"], reply["examples"]) == (colour, 18)
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1)


def test_a_box_is_classified_alone(palette):
    pair = Image.new("RGB", (320, 120))
    pair.paste(tinted("red", 901))
    pair.paste(tinted("blue", 902), (160, 0))
    assert labels(palette, saved(pair), box="0,0,160,120", limit=1) == ["red"]
    assert labels(palette, saved(pair), box="160,0,160,120", limit=1) == ["blue"]


def test_a_blank_picture_is_classified_by_the_systems_that_see_something(palette):
    assert labels(palette, saved(Image.new("RGB", (160, 120), (40, 40, 200))))[0] == "blue"


def test_neither_an_indexed_image_nor_its_twin_is_its_own_example(collection):
    fill(collection, 3).ingest({"odd.jpg": RED, "twin.jpg": RED}, metadata='{"colour": "odd"}')
    by_id, by_file = ok(ask(collection, image_id=collection.ids()["odd.jpg"])), ok(ask(collection, RED))
    assert by_id["labels"] == by_file["labels"]
    assert {guess["label"] for guess in by_id["labels"]} == set(HUES)
    assert (by_id["labels"][0]["label"], by_id["examples"]) == ("red", 9)


def test_it_follows_adds_patches_deletes_and_refits(collection):
    assert set(labels(fill(collection, 3, ["green", "blue"]), RED)) == {"green", "blue"}
    assert labels(fill(collection, 3, ["red"]), RED)[0] == "red"
    reds = [image_id for name, image_id in collection.ids().items() if name.startswith("red")]
    for image_id in reds:
        relabel(collection, image_id, colour="crimson")
    assert labels(collection, RED)[0] == "crimson"
    collection.ingest({"unlabelled.jpg": saved(tinted("blue", 903))})
    ok(collection.http.post(f"{collection.url}/refit"))
    collection.site.settle()
    assert labels(collection, RED)[0] == "crimson"
    for image_id in reds:
        ok(collection.delete(image_id))
    assert set(labels(collection, RED)) == {"green", "blue"}


def test_labels_may_be_nested_numbers_or_lists(collection):
    for name, image_id in fill(collection, 2).ids().items():
        relabel(collection, image_id, paint={"code": [1, "warm"] if name.startswith("red") else 2})
    assert set(labels(collection, RED, field="paint.code", classifier="knn", limit=2)) == {"1", "warm"}


def test_too_few_examples_are_counted(collection):
    fill(collection, 2, ["red", "blue"])
    assert labels(collection, RED)[0] == "red"
    for reply, has in (
        (ask(collection, image_id=collection.ids()["red0.jpg"]), "has 1 such, and 3 examples"),
        (ask(collection, RED, field="color"), "'color' has 0 such"),
    ):
        detail = problem(reply, 422, "too_few_examples")
        assert "needs 2 labels with 2 images each" in detail
        assert has in detail


def test_an_empty_collection_has_too_few_examples(collection):
    ok(collection.http.post("/collections", json={"name": collection.name}))
    problem(ask(collection, RED), 422, "too_few_examples")


def test_bad_requests_say_what_to_change(palette):
    assert "svm, lda, knn" in problem(ask(palette, RED, classifier="forest"), 422, "unknown_choice")
    assert "image_id" in problem(ask(palette), 422)
    assert "image_id" in problem(ask(palette, RED, image_id=palette.ids()["red0.jpg"]), 422)
    problem(ask(palette, image_id="nobody"), 404, "unknown_image")
    problem(ask(Collection(palette.site), RED), 404, "unknown_collection")
    problem(ask(palette, RED, box="900,0,10,10"), 422, "bad_box")
    problem(ask(palette, b"words"), 422, "not_an_image")
