"""Feedback, classification and tuning on the default profile, where systems abstain and texts are read."""

import pytest

from regionseek.settings import Settings
from tests.harness import Collection, in_process, names, ok
from tests.labelled import fill


@pytest.fixture(scope="module")
def palette(models, tmp_path_factory):
    with in_process(Settings(data=tmp_path_factory.mktemp("standard"), models=models.folder)) as site:
        yield fill(Collection(site), 5, ["red", "blue"])


@pytest.mark.parametrize("asked", [{"text": "polygons"}, {"image_id": "red4.jpg", "box": "20,20,80,60"}])
def test_a_text_or_a_box_follows_judgements(palette, asked):
    ids = palette.ids()
    query = {name: ids.get(value, value) for name, value in asked.items()}
    judged = {
        "positive": [ids["blue0.jpg"], ids["blue1.jpg"]],
        "negative": [ids["red0.jpg"], ids["red4.jpg"]],
    }
    hits = palette.search(**query, **judged, explain=True)
    assert [{hit["id"] for hit in two} for two in (hits[:2], hits[-2:])] == list(map(set, judged.values()))
    # A red box and blue positives pull against each other, and rounding decides the unjudged images' order.
    assert "box" in asked or [name[0] for name in names(hits)] == list("bbbbbrrrrr")
    assert all(hit["box"] for hit in hits)
    assert [sum(each["share"] for each in hit["explain"].values()) for hit in hits] == pytest.approx([1] * 10)


@pytest.mark.parametrize("part", [{}, {"box": "20,20,120,80"}])
def test_a_picture_or_a_box_is_classified(palette, part):
    body = {"collection": palette.name, "field": "colour", "image_id": palette.ids()["blue0.jpg"], **part}
    assert ok(palette.http.post("/classify", json=body))["labels"][0]["label"] == "blue"


def test_tuning_weighs_every_system(palette):
    tuning = ok(palette.http.post(f"{palette.url}/tune", json={"field": "colour"}))
    assert (tuning["queries"], list(tuning["weights"])) == (10, palette.summary()["systems"])
