import numpy as np
import pytest

from regionseek.values import Regions
from regionseek.vocabulary.clustering import kmeans
from regionseek.vocabulary.one_pass import one_pass
from regionseek.vocabulary.words import Words


def regions(descriptors, areas=None):
    descriptors = np.array(descriptors, np.uint8).reshape(-1, 2)
    areas = np.array(areas or [0.1] * len(descriptors), np.float16)
    return Regions(np.outer(areas, [0, 0, 1, 1]).astype(np.float16), areas, {"colour": descriptors})


def blobs(count=8):
    rng = np.random.default_rng(0)
    return rng.permutation(np.eye(count).repeat(100, axis=0) + rng.normal(0, 0.02, (100 * count, count)))


def error(samples, centres):
    return np.square(samples[:, None] - centres).sum(axis=2).min(axis=1).mean()


@pytest.mark.parametrize(("weighting", "shares"), [("count", [1 / 3, 2 / 3]), ("area", [0.375, 0.625])])
def test_a_word_weighs_the_root_of_its_share(weighting, shares):
    words = Words("colour", weighting=weighting)
    fitted = words.fit([regions([[0, 200], [200, 0]])])
    (signature,) = words.encode(fitted, [regions([[0, 190], [190, 0], [210, 5]], [0.625, 0.125, 0.25])])
    assert sorted(signature.arrays["weights"] ** 2) == pytest.approx(shares, abs=1e-3)
    assert sorted(signature.arrays["frames"][:, 2] / 255) == pytest.approx([0.25, 0.625], abs=0.01)


@pytest.mark.parametrize("clustering", ["kmeans", "one-pass"])
def test_the_same_sample_gives_the_same_vocabulary(clustering):
    sample = [regions(np.random.default_rng(0).integers(256, size=(500, 2)))]
    first, second = (Words("colour", 16, clustering=clustering).fit(sample)["centres"] for _ in range(2))
    assert first.shape == (2, 16)
    assert np.array_equal(first, second)


def test_regions_unlike_the_sample_misfit():
    words, known = Words("colour"), regions([[0, 200], [10, 200]])
    same, other = words.encode(words.fit([known]), [known, regions([[150, 150]])])
    assert same.misfit == pytest.approx(0, abs=1e-6)
    assert other.misfit == pytest.approx((140**2 + 50**2) / (2 * 150**2))


@pytest.mark.parametrize("sample", [[], [regions([])]])
def test_a_sample_without_regions_gives_no_words(sample):
    words = Words("colour")
    empty, filled = words.encode(words.fit(sample), [regions([]), regions([[1, 2]])])
    assert len(empty.arrays["words"]) == len(filled.arrays["words"]) == 0
    assert (empty.misfit, filled.misfit) == (0, 1)


def test_one_pass_fits_as_well_as_kmeans():
    samples = blobs().astype(np.float32)
    assert error(samples, one_pass(samples, 40, np.inf)) < 1.1 * error(samples, kmeans(samples, 40))


def test_one_pass_keeps_a_centre_at_the_mean_of_its_samples():
    samples = blobs().astype(np.float32)
    assert one_pass(samples, 1, np.inf)[0] == pytest.approx(samples.mean(axis=0), abs=1e-5)


def test_a_sample_beyond_rho_opens_a_cluster_until_the_vocabulary_has_doubled():
    samples = blobs().astype(np.float32)
    centres = one_pass(samples, 5, rho=0.5)
    assert sorted(centres.argmax(axis=1)) == list(range(8))
    assert len(one_pass(samples, 3, rho=0.5)) == 6
