import numpy as np

from regionseek.profiles.verification import Verification
from regionseek.services.verification import Verifier
from regionseek.values import Ranking
from regionseek.vision.geometry.verdict import Judge
from tests.edits import EDITS, keypoints, keypoints_of, photo

QUERY, OTHER = keypoints_of("astronaut"), keypoints_of("coffee")
CROPPED, MIRRORED = (keypoints(EDITS[edit](photo("astronaut"))) for edit in ("cropped", "mirrored"))


def listed(keys, best=1.0):
    return Ranking.of(np.array(keys), np.linspace(best, best / 2, len(keys)))


def verified(stored, by_keypoints=None, settings=Verification(), **options):  # noqa: B008
    """Images are ranked by key. Returns the outcome, and the keys that were loaded."""
    loaded = []

    def load(keys):
        loaded.extend(keys)
        return {key: stored[key] for key in keys if stored[key] is not None}

    verifier = Verifier(Judge(QUERY), load, settings, **options)
    if by_keypoints:
        verifier.follow(by_keypoints)
    return verifier.verified(listed(range(len(stored)))), loaded


def test_copies_move_to_the_front_least_edited_first_and_the_rest_keep_their_order():
    outcome, _ = verified([OTHER, CROPPED, OTHER, MIRRORED, OTHER, QUERY])
    assert outcome.ranking.keys.tolist() == [5, 3, 1, 0, 2, 4]
    assert (np.diff(outcome.ranking.scores) < 0).all()
    assert sorted(outcome.verdicts) == [1, 3, 5]


def test_a_ranking_in_which_nothing_passes_is_given_up_and_unchanged():
    outcome, loaded = verified([OTHER] * 30)
    assert loaded == [0, 1, 2]
    assert np.array_equal(outcome.ranking.scores, listed(range(30)).scores)


def test_the_keypoint_system_brings_up_a_copy_from_far_down():
    outcome, loaded = verified([OTHER] * 30 + [CROPPED], by_keypoints=listed([30, 1]))
    assert outcome.ranking.keys[0] == 30
    assert sorted(loaded) == [0, 1, 2, 30]


def test_of_candidates_with_no_more_votes_than_chance_only_the_leaders_are_loaded():
    assert verified([OTHER] * 30, by_keypoints=listed([20, 21], best=0.001))[1] == [20, 0, 1, 2]


def test_verifying_goes_on_while_copies_keep_coming():
    assert len(verified([CROPPED, OTHER] * 5 + [CROPPED] * 50)[0].verdicts) == 55


def test_asking_for_every_copy_lifts_the_limits():
    stored, settings = [CROPPED] * 10 + [OTHER] * 10 + [CROPPED], Verification(copies=3)
    assert len(verified(stored, settings=settings)[0].verdicts) == 3
    assert len(verified(stored, settings=settings, every_copy=True)[0].verdicts) == 11


def test_an_image_that_has_gone_is_passed_over():
    assert verified([None, CROPPED])[0].ranking.keys.tolist() == [1, 0]
