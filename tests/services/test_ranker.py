from concurrent.futures import Future

import numpy as np
import pytest
from skimage import data

from regionseek.errors import Invalid, UnknownChoice
from regionseek.profiles.profile import load_profile
from regionseek.ranking.fusion import FUSIONS
from regionseek.services.generation import Generation
from regionseek.services.ranker import Poll, Strategy, rank
from regionseek.services.snapshot import Snapshot
from regionseek.services.subject import Pending
from regionseek.values import Picture

CLASSIC = load_profile("classic")
BLANK = np.full((64, 64, 3), 200, np.uint8)


def describe(pixels):
    picture = Picture(np.ascontiguousarray(pixels), *pixels.shape[1::-1], "image/png")
    return {name: extractor.extract(picture, None) for name, extractor in CLASSIC.extractors.items()}


def indexed(described):
    generation = Generation.fit(CLASSIC, lambda extractor: [regions[extractor] for regions in described])
    return Snapshot.of(generation).extended(range(1, len(described) + 1), generation.encode(described))


def ranked(snapshot, asked, allowed=None, boxed=False, encoded=None, **strategy):
    checked = Strategy(**strategy).checked(snapshot.generation.profile)
    return rank(Poll(snapshot, asked, checked, allowed, boxed, encoded))


@pytest.fixture(scope="module")
def views():
    """Three views of each of three photos, then a blank picture."""
    photos = data.astronaut(), data.coffee(), data.chelsea()
    crops = [photo[shift : shift + 260, shift : shift + 400] for photo in photos for shift in (0, 20, 40)]
    return [describe(pixels) for pixels in (*crops, BLANK)]


@pytest.fixture(scope="module")
def snapshot(views):
    return indexed(views)


@pytest.mark.parametrize("rerank", [True, False])
def test_an_image_finds_itself_and_then_its_other_views(snapshot, views, rerank):
    for row, asked in enumerate(views[:9]):
        keys = ranked(snapshot, asked, rerank=rerank).ranking.keys
        assert keys[0] == row + 1
        assert set((keys[:3] - 1) // 3) == {row // 3}


@pytest.mark.parametrize("fusion", FUSIONS)
def test_every_rule_gives_finite_falling_scores_and_a_frame_for_each_hit(snapshot, views, fusion):
    found = ranked(snapshot, views[4], boxed=True, fusion=fusion)
    assert np.isfinite(found.ranking.scores).all()
    assert (np.diff(found.ranking.scores) <= 0).all()
    frames = found.locate(np.arange(len(found.ranking)))
    assert ((frames[:, :2] >= 0) & (frames[:, :2] < frames[:, 2:]) & (frames[:, 2:] <= 1)).all()


def test_whole_queries_are_diffused_and_boxes_are_not(views):
    snapshot = indexed(views[:9] * 3)
    plain = ranked(snapshot, views[0], rerank=False).ranking
    assert np.array_equal(ranked(snapshot, views[0], boxed=True).ranking.scores, plain.scores)
    diffused = ranked(snapshot, views[0]).ranking
    assert diffused.scores[3] > plain.scores[3]
    assert diffused.keys[:3].tolist() == [1, 10, 19]


def test_one_system_alone_gives_its_own_order(snapshot, views):
    found = ranked(snapshot, views[0], systems=("lbp",), rerank=False)
    assert list(found.by_system) == ["lbp"]
    assert np.array_equal(found.ranking.keys, found.by_system["lbp"].keys)


def test_keypoints_abstain_on_a_blank_picture_and_the_others_answer(snapshot, views):
    found = ranked(snapshot, views[9])
    assert set(found.by_system) == {"hsv", "lbp"}
    assert found.ranking.keys[0] == 10
    assert not ranked(snapshot, views[9], systems=("keypoints",)).ranking


@pytest.mark.parametrize("row", [0, 9])
def test_stored_signatures_rank_like_the_regions_they_came_from(snapshot, views, row):
    (encoded,) = snapshot.generation.encode([views[row]])
    stored = ranked(snapshot, {}, encoded=encoded).ranking
    assert np.array_equal(stored.scores, ranked(snapshot, views[row]).ranking.scores)
    assert stored.keys[0] == row + 1


def test_filtered_and_deleted_images_never_come_back(snapshot, views):
    keys = ranked(snapshot.without([2]), views[0], allowed=np.arange(11) != 1).ranking.keys
    assert keys[0] == 3
    assert not {1, 2} & set(keys)


@pytest.mark.parametrize("row", [0, 9])
def test_a_collection_is_searchable_from_its_first_image(views, row):
    snapshot = indexed([views[row]])
    assert ranked(snapshot, views[row]).ranking.keys.tolist() == [1]
    assert not ranked(Snapshot.of(snapshot.generation), views[row]).ranking


def test_a_system_that_weighs_nothing_is_not_asked():
    checked = Strategy(systems=("lbp", "hsv", "keypoints"), weights={"keypoints": 0, "lbp": 3}).checked(
        CLASSIC
    )
    assert (checked.fusion, checked.systems, checked.weights["lbp"]) == ("combsum", ("hsv", "lbp"), 3)
    assert checked.checked(CLASSIC) == checked


@pytest.mark.parametrize(
    ("strategy", "error", "message"),
    [
        (Strategy(fusion="sum"), UnknownChoice, "combsum, combmnz"),
        (Strategy(systems=("colour",)), UnknownChoice, "hsv, lbp"),
        (Strategy(weights={"colour": 1}), UnknownChoice, "hsv, lbp"),
        (Strategy(weights={"hsv": -1}), Invalid, "from 0"),
        (Strategy(weights={"hsv": float("nan")}), Invalid, "from 0"),
        (Strategy(weights={"hsv": 1e300}), Invalid, "from 0"),
        (Strategy(systems=("hsv",), weights={"hsv": 0}), Invalid, "above 0"),
        (Strategy(systems=()), Invalid, "one system"),
    ],
)
def test_a_bad_strategy_says_what_would_do(strategy, error, message):
    with pytest.raises(error, match=message):
        strategy.checked(CLASSIC)


def test_a_system_can_be_asked_before_the_others_regions_have_come(snapshot, views):
    described = Future()
    described.set_result(views[3]["keypoints"])
    asked = Pending({"keypoints": described, "segments": (late := Future())})
    poll = Poll(snapshot, asked, Strategy().checked(CLASSIC), None, boxed=False)
    early = poll.ballot("keypoints")
    late.set_result(views[3]["segments"])
    assert rank(poll).ballots["keypoints"].ranking is early.ranking
    assert np.array_equal(rank(poll).ranking.scores, ranked(snapshot, views[3]).ranking.scores)
