import pytest

from regionseek.client import Upload
from tests.labelled import HUES, tinted
from tests.pictures import saved


@pytest.fixture
def palette(cli):
    cli.collection.ingest(
        Upload(saved(tinted(colour, hue + n)), f"{colour}{n}.jpg", f"{colour}{n}", {"colour": colour})
        for colour, hue in HUES.items()
        for n in range(6)
    )
    cli.collection.wait()
    return cli


def test_tune_reports_both_scores_and_what_came_of_them(palette):
    tuning = palette.json("tune", "--field", "colour")
    assert palette.json("tune", "--clear")["tuned_weights"] is None
    printed = palette("tune", "--field", "colour").stdout
    assert f"{tuning['current_map']:.3f} with the current weights, {tuning['tuned_map']:.3f} with" in printed
    assert ("Stored" in printed) == (tuning["tuned_map"] > tuning["current_map"])


def test_the_client_classifies_and_a_search_takes_judgements(palette):
    assert [each.label for each in palette.collection.classify(image_id="red0", field="colour", limit=1)] == [
        "red"
    ]
    hits = palette.json(
        "search", "--id", "red0", "--positive", "green1", "--negative", "red1", "--negative", "red2"
    )
    assert hits[1]["id"] == "green1"
    assert {hit["id"] for hit in hits[-2:]} == {"red1", "red2"}
