import numpy as np
import pytest
from skimage import data

from regionseek.storage.packing import pack_regions
from regionseek.values import Picture, unit
from regionseek.vision.extractor import Query
from regionseek.vision.transformer import Transformer

CAT = (0.55, 0.125, 0.85, 0.425)


def picture(pixels):
    return Picture(np.ascontiguousarray(pixels), *pixels.shape[1::-1], "image/png")


def boxed(pixels, frame):
    def crop(part):
        left, top, right, bottom = np.array(part) * np.tile(pixels.shape[1::-1], 2)
        return picture(pixels[int(top) : int(bottom) + 1, int(left) : int(right) + 1])

    return Query(frame, None, crop)


def best_frames(regions, query):
    vectors = unit(regions.traits["embedding"])
    return regions.frames[np.argsort(-vectors @ unit(query.traits["embedding"][0]))]


@pytest.fixture(scope="module", params=["dinov2-small", "siglip2-base"])
def extractor(request, models):
    extractor = Transformer(request.param)
    models.fetch(extractor.needs)
    return extractor


@pytest.fixture(scope="module")
def scene():
    """A cat's face on a table with a cup."""
    pixels = data.coffee().copy()
    pixels[50:170, 330:510] = data.chelsea()[30:270:2, 40:400:2]
    return pixels


def test_a_box_on_another_picture_finds_its_region(extractor, models, scene):
    regions = extractor.extract(picture(scene), models)
    asked = extractor.ask(boxed(data.chelsea()[:, ::-1], (0.15, 0.1, 0.85, 0.9)), models)
    assert np.allclose(regions.frames[0], [0, 0, 1, 1])
    assert np.allclose(best_frames(regions, asked)[0], CAT, atol=0.1)
    assert not asked.context
    assert len(pack_regions(regions)) < 26_000


def test_a_text_finds_its_region_if_the_model_reads(extractor, models, scene):
    read = extractor.read("a cat", models)
    assert (read is not None) == extractor.reads
    if read:
        # A wider region that holds most of the face scores the same, to within rounding.
        best_two = best_frames(extractor.extract(picture(scene), models), read)[:2]
        assert any(np.allclose(frame, CAT, atol=0.1) for frame in best_two)


@pytest.mark.parametrize("shape", [(1, 1), (3, 640)])
def test_a_blank_picture_of_any_shape_and_a_speck_of_it_are_described(extractor, models, shape):
    pixels = np.zeros((*shape, 3), np.uint8)
    speck = extractor.ask(boxed(pixels, (0, 0, 1e-4, 1e-4)), models)
    for regions in extractor.extract(picture(pixels), models), speck:
        assert np.isfinite(regions.frames).all()
        assert all(trait.any(axis=1).all() for trait in regions.traits.values())
