"""The standard profile's engine on made-up regions: each picture is a ground, and a thing in one corner."""

import numpy as np
import pytest

from regionseek.errors import BadProfile
from regionseek.profiles.profile import Profile, load_profile
from regionseek.services.answering import Question, answer
from regionseek.services.generation import Generation
from regionseek.services.ranker import Strategy
from regionseek.services.snapshot import Snapshot
from regionseek.values import Regions

STANDARD = load_profile("standard")
THINGS, GROUNDS = np.random.default_rng(0).normal(size=(2, 12, 256))
CORNER = (0.6, 0.6, 0.8, 0.8)
NO_KEYPOINTS = Regions(np.zeros((0, 4)), np.zeros(0), {"rootsift": np.zeros((0, 128), np.uint8)})
SCENES = [(thing, ground) for thing in range(10) for ground in range(6)]


def regions(vectors, frames, *, whole=True, area=1.0, seed=0):
    vectors = np.array(vectors) + 0.4 * np.random.default_rng(seed).normal(size=(len(vectors), 256))
    traits = {"embedding": vectors, "tints": vectors[:, :28]}
    context = {"gist": vectors[:1], "class_token": vectors[:1]} if whole else {}
    return {"transformer": Regions(np.array(frames), np.full(len(frames), area), traits, context)}


def scene(thing, ground):
    vectors = [GROUNDS[ground] + 0.1 * THINGS[thing], THINGS[thing]]
    return regions(vectors, [(0, 0, 1, 1), CORNER], seed=[1, thing, ground]) | {"keypoints": NO_KEYPOINTS}


def box(thing):
    return Question(regions([THINGS[thing]], [CORNER], whole=False), CORNER)


def text(vector):
    return regions([vector], [(0, 0, 0, 0)], area=0)


def indexed(scenes, profile=STANDARD):
    described = [scene(*each) for each in scenes]
    generation = Generation.fit(profile, lambda name: [each[name] for each in described])
    return Snapshot.of(generation).extended(range(1, len(scenes) + 1), generation.encode(described))


def asked(snapshot, question, **strategy):
    return answer(snapshot, question, Strategy(**strategy), None, None)


def first(found, count):
    return [SCENES[key - 1] for key in found.ranking.keys[:count]]


@pytest.fixture(scope="module")
def snapshot():
    return indexed(SCENES)


@pytest.mark.parametrize("question", [box(3), Question(read=text(THINGS[3]))])
def test_a_box_or_a_text_finds_the_thing_on_every_ground_and_says_where(snapshot, question):
    found = asked(snapshot, question)
    assert {thing for thing, _ in first(found, 6)} == {3}
    assert np.allclose(found.frames(found.ranking.keys[:6]), CORNER, atol=0.01)


def test_a_cut_out_quietens_the_system_of_whole_pictures_and_a_scene_does_not(snapshot):
    cut_out = asked(snapshot, Question(regions([THINGS[3]], [(0, 0, 1, 1)])))
    whole = asked(snapshot, Question(regions([GROUNDS[2]], [(0, 0, 1, 1)])))
    assert {thing for thing, _ in first(cut_out, 6)} == {3}
    assert {ground for _, ground in first(whole, 10)} == {2}
    weights = [found.ranked.ballots["picture"].weight for found in (cut_out, whole)]
    assert weights[0] < STANDARD.systems["regions"].weight < weights[1]


def test_a_text_and_a_box_together_find_the_picture_that_suits_both(snapshot):
    found = asked(snapshot, Question(box(3).asked, CORNER, read=text(GROUNDS[4])))
    assert first(found, 1) == [(3, 4)]
    assert set(found.ranked.by_system) == {"regions", "regions.text", "picture.text"}


def test_expansion_draws_the_true_matches_nearer_unless_reranking_is_off(snapshot):
    expanded, plain = (asked(snapshot, box(3), rerank=on).ranked.by_system["regions"] for on in (True, False))
    assert expanded.scores[:6].min() > plain.scores[:6].max()


@pytest.mark.parametrize("rerank", [True, False])
@pytest.mark.parametrize("step", [1, 7, 31])
def test_confidence_tells_a_match_from_the_best_of_nothing_in_a_collection_of_any_size(step, rerank):
    snapshot = indexed(SCENES[::step])
    present, absent = (asked(snapshot, box(thing), rerank=rerank) for thing in (0, 11))
    assert present.confidences(present.ranking.keys)[0] > 0.7
    assert present.confidences(present.ranking.keys)[-1] < 0.3
    assert absent.confidences(absent.ranking.keys).max() < 0.3


def test_without_a_calibration_confidence_is_the_systems_score():
    found = asked(indexed(SCENES, STANDARD.model_copy(update={"confidence": {}})), box(3), rerank=False)
    assert np.allclose(
        found.confidences(found.ranking.keys), found.ranked.by_system["regions"].scores.clip(0)
    )


def test_a_calibration_that_names_no_system_is_refused():
    table = STANDARD.model_dump(mode="json") | {"confidence": {"box": {"bias": 0, "slopes": {"region": 1}}}}
    with pytest.raises(BadProfile, match=r"confidence\.box: Unknown evidence 'region'"):
        Profile.model_validate(table)
