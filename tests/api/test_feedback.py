import json

import pytest
from PIL import Image

from tests.harness import Collection, names, ok, problem
from tests.labelled import fill, tinted
from tests.pictures import saved

SIDES = ["red0", "red1"], ["blue0", "blue1"]
# Random polygons give keypoints many chance matches.
SEGMENTS = {"systems": "hsv,lbp"}


@pytest.fixture(scope="module")
def palette(site):
    return fill(Collection(site))


@pytest.fixture(scope="module")
def torn():
    """Half red and half blue."""
    picture = Image.new("RGB", (160, 120))
    picture.paste(tinted("red", 900))
    picture.paste(tinted("blue", 901), (80, 0))
    return saved(picture)


def judged(collection, positive=(), negative=()):
    ids = collection.ids()
    return {
        "positive": [ids[f"{each}.jpg"] for each in positive],
        "negative": [ids[f"{each}.jpg"] for each in negative],
    }


def colours(hits):
    return [hit["metadata"]["colour"] for hit in hits]


def redness(hits):
    """By how many places the unjudged red images lead the unjudged blue ones."""
    order = [name for name in names(hits) if name[-5] not in "01"]
    return sum(order.index(f"blue{n}.jpg") - order.index(f"red{n}.jpg") for n in range(2, 6)) / 4


@pytest.mark.parametrize("options", [{}, {"box": "10,10,140,100"}, {"rerank": False}, {"fusion": "combmnz"}])
def test_judgements_settle_what_an_ambiguous_picture_asks_for(palette, torn, options):
    to_red, to_blue = (
        palette.search(torn, **SEGMENTS, **judged(palette, *each), **options) for each in (SIDES, SIDES[::-1])
    )
    assert redness(to_red) > redness(to_blue) + 1


def test_either_list_works_alone(palette, torn):
    for kind, sides in ("positive", SIDES), ("negative", SIDES[::-1]):
        to_red, to_blue = (
            palette.search(torn, **SEGMENTS, **judged(palette, **{kind: each})) for each in sides
        )
        assert redness(to_red) > redness(to_blue)


def test_positives_come_first_and_negatives_last(palette, torn):
    hits = palette.search(torn, **judged(palette, ["green0", "green1"], ["red0", "blue0"]))
    assert set(names(hits[:2])) == {"green0.jpg", "green1.jpg"}
    assert set(names(hits[-2:])) == {"red0.jpg", "blue0.jpg"}
    assert [hit["confidence"] for hit in hits[:2] + hits[-2:]] == [1, 1, 0, 0]
    assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)


def test_even_the_query_itself_or_a_verified_copy_sinks_if_it_is_negative(palette):
    feedback = judged(palette, negative=["red0"])
    for query in {"image_id": feedback["negative"][0]}, {"image": saved(tinted("red", 0), quality=60)}:
        assert palette.search(**query)[0]["copy"]
        assert names(palette.search(**query, **feedback))[-1] == "red0.jpg"


def test_pages_cut_one_ranking_whatever_the_order_or_repeats_of_the_ids(palette, torn):
    whole = palette.search(torn, **judged(palette, ["red0", "red1"], ["blue0", "green0"]))
    feedback = judged(palette, ["red1", "red0", "red1"], ["green0", "blue0"])
    pages = [palette.search(torn, limit=7, offset=offset, **feedback) for offset in (0, 7, 14)]
    assert [hit for page in pages for hit in page] == whole


def test_a_positive_that_a_filter_hides_still_moves_the_query(palette, torn):
    only = {"filter": json.dumps({"colour": {"in": ["green", "blue"]}})}
    plain, moved = (palette.search(torn, **only, **each) for each in ({}, judged(palette, ["red0"])))
    assert set(colours(moved)) == {"green", "blue"}
    assert [hit["score"] for hit in moved] != [hit["score"] for hit in plain]


def test_json_takes_lists_and_empty_ones_change_nothing(palette):
    query = {"image_id": palette.ids()["red0.jpg"]}
    for feedback in judged(palette), judged(palette, ["blue1"], ["red1"]):
        body = {"collection": palette.name, **query, **feedback}
        assert ok(palette.http.post("/search", json=body))["results"] == palette.search(**query, **feedback)


def test_bad_judgements_are_named(palette, torn):
    known = palette.ids()["red0.jpg"]
    assert "'nobody'" in problem(palette.ask(torn, negative=[known, "nobody"]), 404, "unknown_image")
    assert known in problem(palette.ask(torn, positive=known, negative=known), 422)
    assert "100" in problem(palette.ask(torn, positive=[known] * 101), 422)


def test_the_shares_of_a_hit_sum_to_one_and_follow_the_weights(palette, torn):
    def shares(**fields):
        hits = palette.search(torn, explain=True, rerank=False, **fields)
        assert [sum(each["share"] for each in hit["explain"].values()) for hit in hits] == pytest.approx(
            [1] * 18
        )
        return {
            hit["name"]: {name: each["share"] * hit["score"] for name, each in hit["explain"].items()}
            for hit in hits
        }

    once, thrice = shares(), shares(weights="hsv=3")
    for name, parts in once.items():
        assert thrice[name] == pytest.approx(
            parts | {key: 3 * parts[key] for key in {"hsv"} & {*parts}}, abs=1e-4
        )
