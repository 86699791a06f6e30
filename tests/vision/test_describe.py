import numpy as np
import pytest
from skimage import data
from skimage.measure import regionprops

from regionseek.vision.describe.histograms import ROOT_SCALE, extents, root_histograms
from regionseek.vision.describe.hsv import GREYS, hsv
from regionseek.vision.describe.lbp import BINS, lbp
from regionseek.vision.describe.registry import DESCRIPTORS
from regionseek.vision.segment.felzenszwalb import felzenszwalb


def colour_bins(*colours):
    return hsv(np.array([colours], np.uint8))[0][0].tolist()


@pytest.mark.parametrize("describe", DESCRIPTORS.values())
def test_every_pixel_falls_into_a_bin(describe):
    noise = np.random.default_rng(0).integers(256, size=(200, 300, 3), dtype=np.uint8)
    bins, size = describe(noise)
    assert (bins.shape, bins.dtype) == ((200, 300), np.uint8)
    assert bins.max() == size - 1


def test_greys_are_told_by_brightness_whatever_their_tint():
    assert colour_bins((0, 0, 0), (104, 100, 100), (100, 100, 104), (255, 255, 255)) == [0, 6, 6, GREYS - 1]


def test_reds_on_both_sides_of_hue_zero_share_a_bin():
    toward_blue, toward_yellow, green = colour_bins((250, 0, 20), (250, 20, 0), (0, 250, 0))
    assert toward_blue == toward_yellow != green


def test_there_are_58_uniform_patterns_and_one_bin_for_the_rest():
    assert np.bincount(BINS).tolist() == [256 - 58] + [1] * 58
    assert BINS[0b01010000] == 0 != BINS[0b10000011]


def test_texture_tells_direction_and_ignores_brightness():
    ramp = np.tile(np.arange(0, 160, 10, np.uint8)[:, None], (16, 1, 3))
    assert lbp(ramp)[0][8, 8] == BINS[0b00111000]
    assert lbp(ramp.swapaxes(0, 1).copy())[0][8, 8] == BINS[0b00001110]
    assert np.array_equal(lbp(ramp)[0], lbp(ramp + 60)[0])


def test_one_pass_measures_segments_as_scikit_image_does_one_by_one():
    photo = np.ascontiguousarray(data.coffee()[::4, ::4])
    (labels,) = felzenszwalb(photo[::2, ::2], [100], 10)
    bins, size = hsv(photo)
    segments = regionprops(labels.repeat(2, axis=0).repeat(2, axis=1) + 1, bins)
    measured = zip(segments, *extents(labels), root_histograms(labels, bins, size), strict=True)
    for segment, frame, area, roots in measured:
        top, left, bottom, right = segment.bbox
        assert frame * (150, 100, 150, 100) == pytest.approx([left, top, right, bottom])
        assert area * bins.size == pytest.approx(segment.area)
        shares = np.bincount(segment.image_intensity[segment.image], minlength=size) / segment.area
        assert roots == pytest.approx(np.sqrt(shares) * ROOT_SCALE, abs=0.501)
