from dataclasses import replace

import numpy as np
import pytest

from regionseek.errors import BadProfile
from regionseek.profiles.profile import Profile
from regionseek.values import Regions, unit
from regionseek.vocabulary.projection import Projection
from regionseek.vocabulary.vectors import Vectors

WIDTH = 96
SHARED, *KINDS = np.random.default_rng(0).normal(size=(6, WIDTH))
ENCODER = Vectors("shape", dimensions=48, whitening=0.5, joined=(Projection("colour", 8, weight=0.25),))


def photo(seed, kind):
    """As with a real model, all vectors have much in common."""
    rng = np.random.default_rng([seed, kind])
    shape = 2 * SHARED + KINDS[kind] + 0.4 * rng.normal(size=(5, WIDTH))
    traits = {"shape": shape, "colour": rng.random((5, 10))}
    return Regions(np.tile([0, 0, 1.0, 1.0], (5, 1)), np.ones(5), traits, {"gist": shape[:1]})


def firsts(encoder, fitted, bags):
    return unit(np.array([each.arrays["vectors"][0] for each in encoder.encode(fitted, bags)]))


@pytest.mark.parametrize("encoder", [ENCODER, Vectors("gist", dimensions=48)])
@pytest.mark.parametrize(("images", "kinds"), [(1, 1), (3, 3), (30, 1), (30, 5)])
def test_however_few_or_alike_the_sample_the_same_kind_comes_first(encoder, images, kinds):
    fitted = encoder.fit([photo(seed, seed % kinds) for seed in range(images)])
    indexed = firsts(encoder, fitted, [photo(kind, kind) for kind in range(5)])
    asked = firsts(encoder, fitted, [photo(99, kind) for kind in range(5)])
    assert (asked @ indexed.T).argmax(axis=1).tolist() == [0, 1, 2, 3, 4]


def test_centring_removes_what_all_images_share():
    encoder = Vectors("shape", dimensions=48)
    fitted = encoder.fit([photo(seed, seed % 5) for seed in range(100)])
    one, other = photo(0, 0), photo(0, 1)
    assert unit(one.traits["shape"][0]) @ unit(other.traits["shape"][0]) > 0.7
    assert np.dot(*firsts(encoder, fitted, [one, other])) < 0.1


def test_a_joined_descriptor_has_its_weights_share_and_may_be_missing():
    fitted, regions = ENCODER.fit([photo(seed, seed % 5) for seed in range(20)]), photo(0, 0)
    both, one = firsts(
        ENCODER, fitted, [regions, replace(regions, traits={"shape": regions.traits["shape"]})]
    )
    assert np.square(both[48:]).sum() == pytest.approx(0.25 / 1.25, abs=0.01)
    assert not one[48:].any()


def test_a_query_without_the_leading_descriptor_gives_no_vector():
    encoder = Vectors("gist")
    (empty,) = encoder.encode(encoder.fit([photo(0, 0)]), [replace(photo(0, 0), context={})])
    assert not len(empty.arrays["vectors"])


def test_a_new_kind_of_picture_fits_worse():
    encoder = Vectors("shape", dimensions=4)
    fitted = encoder.fit([photo(seed, seed % 3) for seed in range(30)])
    known, new = encoder.encode(fitted, [photo(50, 1), photo(50, 4)])
    assert new.misfit > 2 * known.misfit


def test_a_regions_descriptor_may_join_the_whole_pictures():
    encoder = Vectors("gist", joined=(Projection("colour"),))
    assert firsts(encoder, encoder.fit([photo(0, 0)]), [photo(0, 0)])[0, WIDTH : WIDTH + 10].any()


def test_a_sample_without_regions_still_gives_usable_axes():
    fitted = ENCODER.fit([photo(0, 0)[:0]])
    assert firsts(ENCODER, fitted, [photo(0, 0)]).any()


def test_an_encoder_fitted_on_no_image_abstains():
    (encoded,) = ENCODER.encode(ENCODER.fit([]), [photo(0, 0)])
    assert not ENCODER.index().extended([1], [encoded]).search(encoded, None, 5)


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        ({"kind": "vectors", "descriptor": "gist", "joined": [{"descriptor": "hsv"}]}, "descriptor 'hsv'"),
        (
            {"kind": "vectors", "descriptor": "gist", "joined": [{"descriptor": "tints", "wieght": 1}]},
            "wieght",
        ),
        ({"kind": "words", "descriptor": "gist"}, "descriptor 'gist'"),
    ],
)
def test_a_profile_that_could_not_work_is_refused(encoder, message):
    systems = {"own": {"extractor": "seen", "encoder": encoder}}
    with pytest.raises(BadProfile, match=message):
        Profile(name="own", extractors={"seen": {"kind": "transformer"}}, systems=systems)
