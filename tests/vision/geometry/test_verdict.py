from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from regionseek.vision.geometry.miniature import miniature_of
from regionseek.vision.geometry.verdict import Judge
from tests.edits import EDITS, keypoints, keypoints_of, lettered, pasted, photo


def judged(query, hit):
    return Judge(keypoints(query))(keypoints(hit))


def catalogue(product):
    page = lettered(
        lettered(Image.new("RGB", (400, 400), "ivory"), "NORTH & CO", 0.02), "Free delivery", 0.85
    )
    return pasted(product, page, (100, 110, 300, 290))


def smooth(seed):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (2, 2, 3), np.uint8)).resize(
        (300, 200)
    )


@pytest.mark.parametrize("name", ["astronaut", "coffee"])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_picture_is_a_copy_either_way_round(name, edit):
    original, edited = keypoints_of(name), keypoints(EDITS[edit](photo(name)))
    for verdict in Judge(edited)(original), Judge(original)(edited):
        assert verdict.copy is True
        assert verdict.promoted is True
        assert 0 < verdict.likeness < Judge(original)(original).likeness == pytest.approx(1)


def test_unrelated_photos_do_not_line_up():
    assert Judge(keypoints_of("astronaut"))(keypoints_of("coffee")) is None


def test_the_quadrilateral_follows_the_querys_corners():
    verdict = Judge(keypoints(ImageOps.mirror(EDITS["cropped"](photo("astronaut")))))(
        keypoints_of("astronaut")
    )
    corners = np.array([[300, 60], [120, 60], [120, 200], [300, 200]])
    assert verdict.quadrilateral * (400, 320) == pytest.approx(corners, abs=2)
    assert verdict.frame == pytest.approx((0.3, 0.1875, 0.75, 0.625), abs=0.01)


@pytest.mark.parametrize(
    "shared", [lettered, catalogue, lambda image: pasted(image, photo("astronaut"), (80, 60, 320, 260))]
)
def test_a_shared_watermark_template_or_frame_lines_up_but_promotes_nothing(shared):
    verdict = judged(shared(photo("rocket")), shared(photo("chelsea")))
    assert verdict.inliers >= 6
    assert not verdict.promoted
    assert not verdict.copy


def test_the_same_product_in_another_colour_is_promoted_but_no_copy():
    red, green, blue = photo("coffee").split()
    verdict = judged(catalogue(photo("coffee")), catalogue(Image.merge("RGB", (blue, green, red))))
    assert verdict.promoted
    assert not verdict.copy


def test_another_point_of_view_is_promoted_but_no_copy():
    view = cv2.warpAffine(np.asarray(photo("astronaut")), np.array([[1, 0.2, -30], [0, 1, 0]]), (400, 320))
    verdict = judged(Image.fromarray(view), photo("astronaut"))
    assert verdict.promoted
    assert not verdict.copy


def test_pictures_without_keypoints_are_told_by_their_pixels():
    verdict = judged(smooth(1), ImageOps.mirror(smooth(1)).resize((90, 60)))
    assert (verdict.copy, verdict.inliers) == (True, 0)
    assert judged(smooth(1), smooth(2)) is None


@pytest.mark.parametrize("size", [(1, 1), (640, 2), (300, 200)])
def test_blank_pictures_are_copies_only_if_they_have_one_colour(size):
    red, blue = (Image.new("RGB", size, colour) for colour in ("red", "blue"))
    assert judged(red, red).copy
    assert judged(red, blue) is None
    assert judged(red, photo("coffee")) is None


def test_a_photo_is_no_copy_of_one_pixel_of_its_mean_colour():
    assert judged(photo("coffee").resize((1, 1), Image.Resampling.BOX), photo("coffee")) is None


def test_a_picture_squeezed_past_its_keypoints_is_still_a_copy():
    assert judged(photo("coffee").resize((110, 400)), photo("coffee")).copy


def test_a_blank_page_is_no_copy_of_one_with_a_mark():
    blank, marked = (Image.new("RGB", (300, 400), "white") for _ in range(2))
    ImageDraw.Draw(marked).line((20, 20, 60, 20), "black", 3)
    assert judged(blank, marked) is None


def test_a_mark_too_small_for_the_miniature_is_judged_by_its_keypoints():
    mark = keypoints_of("astronaut")
    page = replace(
        mark,
        frames=(0.5 + mark.frames.astype(float) / 20).astype(np.float16),
        areas=mark.areas / 400,
        context=miniature_of(np.full((320, 400, 3), 255, np.uint8)),
    )
    verdict = Judge(mark)(page)
    assert (verdict.promoted, verdict.copy, verdict.agreement) == (True, False, None)
    assert verdict.frame == pytest.approx((0.5, 0.5, 0.55, 0.55), abs=0.002)
