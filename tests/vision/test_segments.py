import numpy as np
import pytest

from regionseek.values import Picture
from regionseek.vision.describe.hsv import hsv
from regionseek.vision.extractor import Query
from regionseek.vision.segments import Segments

RED = (220, 20, 20)
SQUARE = (0.5, 0.25, 0.75, 0.625)


def extracted(pixels, **settings):
    return Segments(**settings).extract(Picture(pixels, *pixels.shape[1::-1], "image/png"), None)


@pytest.fixture(scope="module")
def red_square():
    pixels = np.full((256, 384, 3), (20, 60, 200), np.uint8)
    pixels[64:160, 192:288] = RED
    return extracted(pixels)


def asked(regions, frame):
    return Segments().ask(Query(frame, lambda: regions, None), None)


def test_a_box_selects_the_segments_inside_it(red_square):
    inside = asked(red_square, SQUARE)
    largest = inside.areas.argmax()
    assert inside.frames[largest] == pytest.approx(SQUARE, abs=0.03)
    assert inside.traits["hsv"][largest].argmax() == hsv(np.array([[RED]], np.uint8))[0].item()
    assert asked(red_square, None) is red_square


def test_a_box_too_small_for_any_segment_selects_those_around_it(red_square):
    around = asked(red_square, (0.6, 0.4, 0.601, 0.401))
    assert len(around)
    assert np.allclose(around.frames, SQUARE, atol=0.03)


def test_the_segments_of_each_scale_cover_the_picture_once(red_square):
    assert red_square.areas.sum(dtype=float) == pytest.approx(len(Segments().scales), abs=0.01)


@pytest.mark.parametrize("shape", [(1, 1), (1, 640), (640, 2), (640, 640)])
def test_a_picture_of_any_shape_is_described(shape):
    regions = extracted(np.zeros((*shape, 3), np.uint8), scales=(50,), histograms=("lbp",))
    assert regions.frames.tolist() == [[0, 0, 1, 1]]
    assert {name: trait.shape for name, trait in regions.traits.items()} == {"lbp": (1, 59)}
