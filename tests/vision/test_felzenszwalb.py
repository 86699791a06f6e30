import numpy as np
import pytest
from skimage import data, segmentation
from skimage.metrics import adapted_rand_error

from regionseek.vision.segment.felzenszwalb import felzenszwalb

SCALES = (30, 150, 400)


@pytest.mark.parametrize("photo", [data.astronaut()[::4, ::4], data.coffee()[::4, ::4]])
def test_every_scale_agrees_with_scikit_image(photo):
    for scale, labels in zip(SCALES, felzenszwalb(photo, SCALES, 20), strict=True):
        expected = segmentation.felzenszwalb(photo, scale, sigma=0.8, min_size=20)
        assert adapted_rand_error(expected + 1, labels + 1)[0] < 0.01
        assert abs(labels.max() - expected.max()) <= 2


def test_labels_have_no_gap_and_no_segment_is_too_small():
    noise = np.random.default_rng(0).integers(256, size=(40, 60, 3), dtype=np.uint8)
    (labels,) = felzenszwalb(noise, [10], 25)
    sizes = np.bincount(labels.ravel())
    assert len(sizes) > 10
    assert sizes.min() >= 25


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (50, 1), (30, 30)])
def test_a_blank_picture_is_one_segment(shape):
    (labels,) = felzenszwalb(np.full((*shape, 3), 90, np.uint8), [50], 20)
    assert labels.shape == shape
    assert not labels.any()
