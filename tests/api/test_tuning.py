import pytest

from regionseek.profiles.profile import SHIPPED
from tests.harness import Collection, in_process, ok, problem
from tests.labelled import fill, relabel


@pytest.fixture
def settings(fresh, tmp_path):
    """With a profile that all but ignores colour."""
    classic = (SHIPPED / "classic.toml").read_text()
    (tmp_path / "dim.toml").write_text(classic.replace("[systems.hsv]", "[systems.hsv]\nweight = 0.05"))
    return fresh.model_copy(update={"profiles": tmp_path, "profile": "dim"})


@pytest.fixture
def palette(settings):
    with in_process(settings) as site:
        yield fill(Collection(site))


def tune(collection, field="colour"):
    return collection.http.post(f"{collection.url}/tune", json={"field": field})


def scores(collection, **fields):
    return [hit["score"] for hit in collection.search(image_id=collection.ids()["red0.jpg"], **fields)]


def refit(collection, **body):
    return ok(collection.http.post(f"{collection.url}/refit", json=body))


def test_better_weights_are_stored_used_everywhere_and_cleared(palette, settings):
    before, tuning = scores(palette), ok(tune(palette))
    assert (tuning["queries"], tuning["stored"]) == (18, True)
    assert tuning["tuned_map"] > tuning["current_map"] + 0.1
    assert tuning["weights"]["hsv"] > tuning["weights"]["lbp"]
    assert palette.summary()["tuned_weights"] == tuning["weights"]
    tuned = scores(palette)
    assert tuned != before
    assert scores(palette, weights="hsv=0.05,lbp=0.9,keypoints=25") == before
    with in_process(settings) as replica:
        assert scores(Collection(replica, palette.name)) == tuned
    ok(palette.http.delete(f"{palette.url}/tune"))
    assert (palette.summary()["tuned_weights"], scores(palette)) == (None, before)
    assert scores(palette, weights=",".join(f"{k}={v}" for k, v in tuning["weights"].items())) == tuned


def test_weights_outlive_a_refit_and_go_with_their_profile(palette):
    weights = ok(tune(palette))["weights"]
    for body in {}, {"profile": "dim"}:
        refit(palette, **body)
        palette.site.settle()
        assert palette.summary()["tuned_weights"] == weights
    assert refit(palette, profile="classic")["tuned_weights"] is None
    assert "another profile" in problem(tune(palette), 409)
    palette.site.settle()
    assert palette.summary()["tuned_weights"] is None


def test_weights_that_do_no_better_than_the_stored_ones_change_nothing(palette):
    for name, image_id in palette.ids().items():
        relabel(palette, image_id, kind=None if name == "red0.jpg" else name[0])
    first, second = ok(tune(palette)), ok(tune(palette, "kind"))
    assert (second["queries"], second["stored"]) == (17, False)
    assert second["tuned_map"] <= second["current_map"]
    assert palette.summary()["tuned_weights"] == first["weights"] != second["weights"]


def test_too_few_labels_are_counted(collection):
    assert "needs 10 images" in problem(tune(fill(collection, 3)), 422, "too_few_examples")
    assert "gives 9 and 3" in problem(tune(collection), 422)
    assert "'color' gives 0 and 0" in problem(tune(collection, "color"), 422)
    problem(tune(Collection(collection.site)), 404, "unknown_collection")
