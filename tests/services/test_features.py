import numpy as np
import pytest

from regionseek.index import bags, vectors
from regionseek.profiles.profile import Profile, load_profile
from regionseek.services.features import COLUMNS, ENTRIES, feature_rows
from regionseek.values import Signature
from regionseek.vocabulary.registry import ENCODERS


def bag(words, weights):
    return bags.signature(np.array(words), np.array(weights), np.zeros((len(words), 4)))


def test_every_kind_of_encoder_gives_rows():
    assert {encoder.index for encoder in ENCODERS.values()} <= set(ENTRIES)


def test_systems_stand_side_by_side_with_their_share_of_a_unit_length():
    picture = {"hsv": bag([2, 9], [0.6, 0.8]), "keypoints": Signature({"words": np.array([5, 1, 5, 5])})}
    blank = {"hsv": bag([], []), "keypoints": Signature({"words": np.empty(0, np.uint16)})}
    rows = feature_rows(load_profile("classic"), [picture, blank], {"hsv": 3, "keypoints": 1})
    assert rows.indptr.tolist() == [0, 4, 4]
    assert rows.indices.tolist() == [2, 9, COLUMNS + 1, COLUMNS + 5]
    assert rows.data**2 == pytest.approx([0.36 * 3 / 4, 0.64 * 3 / 4, 1 / 16, 3 / 16], abs=1e-3)


def test_a_great_fusion_weight_does_not_drown_the_other_systems():
    picture = {"hsv": bag([1], [1]), "lbp": bag([1], [1]), "keypoints": Signature({"words": np.array([1])})}
    rows = feature_rows(load_profile("classic"), [picture])
    assert rows.data.max() < 1.1 * rows.data.min()


def test_region_vectors_count_by_the_first():
    picture = {"regions": vectors.signature(np.array([[0.6, -0.8], [1, 0]]), np.zeros((2, 4)))}
    system = {"extractor": "points", "encoder": {"kind": "vectors", "descriptor": "rootsift"}}
    profile = Profile(name="p", extractors={"points": {"kind": "keypoints"}}, systems={"regions": system})
    rows = feature_rows(profile, [picture])
    assert rows[:, :2].toarray()[0] == pytest.approx([0.6, -0.8], abs=0.01)
