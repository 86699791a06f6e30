import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from regionseek.values import Picture
from regionseek.vision.extractor import Query
from regionseek.vision.geometry.mirror import folded
from regionseek.vision.keypoints import Keypoints
from tests.edits import keypoints, keypoints_of, photo


def test_a_picture_keeps_its_budget_of_keypoints_and_the_same_ones_each_time():
    few, again = keypoints(photo("astronaut"), budget=50), keypoints_of("astronaut")
    assert (len(few), len(again)) == (50, Keypoints().budget)
    assert np.array_equal(few.frames, again.frames[:50])
    assert np.array_equal(few.traits["rootsift"], again.traits["rootsift"][:50])


@pytest.mark.parametrize("size", [(1, 1), (640, 1), (2, 640), (300, 200)])
def test_a_blank_picture_has_no_keypoints(size):
    regions = keypoints(Image.new("RGB", size, "teal"))
    assert regions.frames.shape == (0, 4)
    assert regions.traits["rootsift"].shape == (0, 128)


def test_a_keypoint_lies_on_its_spot():
    image = Image.new("RGB", (600, 300), "white")
    ImageDraw.Draw(image).ellipse((440, 50, 459, 69), "black")
    left, top, right, bottom = keypoints(image).frames[0].astype(float)
    assert ((left + right) * 300, (top + bottom) * 150) == pytest.approx((450, 60), abs=1)


def test_descriptors_are_close_to_opencvs_own():
    image = photo("astronaut").resize((320, 250))
    ours = keypoints(image).traits["rootsift"].astype(np.float32)
    sift = cv2.SIFT.create(contrastThreshold=0.015).detectAndCompute(np.asarray(image.convert("L")), None)[1]
    cosines = ours @ np.sqrt(sift / sift.sum(axis=1, keepdims=True)).T / np.linalg.norm(ours, axis=1)[:, None]
    assert np.median(cosines.max(axis=1)) > 0.97


def test_a_mirror_keeps_one_half_of_a_descriptor_and_negates_the_other():
    kept, negated = folded(keypoints_of("astronaut").traits["rootsift"])
    mirror_kept, mirror_negated = folded(keypoints(ImageOps.mirror(photo("astronaut"))).traits["rootsift"])
    assert np.median((kept @ mirror_kept.T - negated @ mirror_negated.T).max(axis=1)) > 0.97


def test_a_box_is_described_from_its_crop():
    crop = photo("coffee").crop((100, 40, 260, 200))
    parts = lambda: keypoints_of("coffee"), lambda frame: Picture(np.asarray(crop), 400, 320, "image/png")
    assert Keypoints().ask(Query(None, *parts), None) is keypoints_of("coffee")
    boxed = Keypoints().ask(Query((0.25, 0.125, 0.65, 0.625), *parts), None)
    assert np.array_equal(boxed.frames, keypoints(crop).frames)
