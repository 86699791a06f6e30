from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regionseek.errors import BadProfile
from regionseek.profiles.profile import Profile, extractor_key
from regionseek.values import Picture, Regions
from regionseek.vision.keypoints import Keypoints
from regionseek.vision.tiles import Tiles


@dataclass(frozen=True)
class Ink(Keypoints):
    """One region, around all that is dark."""

    def extract(self, picture, models):
        dark = np.argwhere(picture.pixels[..., 0] < 128)[:, ::-1]
        frame = np.array([dark.min(axis=0), dark.max(axis=0) + 1]) / picture.pixels.shape[1::-1]
        area = np.ptp(frame, axis=0).prod(keepdims=True)
        return Regions(
            frame.reshape(1, 4), area, {"count": np.array([len(dark)])}, {"shape": picture.pixels.shape}
        )


def tiled(of):
    system = {"extractor": "tiles", "encoder": {"kind": "hamming"}}
    return Profile(name="own", extractors={"tiles": {"kind": "tiles", "of": of}}, systems={"words": system})


def test_a_tiles_regions_lie_where_they_do_on_the_page_and_blank_tiles_are_skipped():
    pixels = np.full((800, 600, 3), 255, np.uint8)
    pixels[720:760, 30:60] = 0
    regions = Tiles(Ink()).extract(Picture(pixels, 6000, 8000, "image/png"), None)
    assert len(regions) == 2
    assert np.allclose(regions.frames, [0.05, 0.9, 0.1, 0.95], atol=1e-3)
    assert np.allclose(regions.areas, 0.05**2)
    assert regions.context == {"shape": (800, 600, 3)}


def test_an_ordinary_photo_has_no_tiles():
    assert not len(Tiles(Ink()).frames(1400, 1050))


@given(st.integers(1, 40_000), st.integers(2500, 40_000), st.floats(0, 1), st.floats(0, 1))
def test_tiles_are_few_and_one_of_them_holds_any_small_thing_whole(width, height, across, down):
    frames = Tiles(Ink()).frames(width, height)
    size = np.minimum(150 / np.array([width, height]), 1)
    start = np.array([across, down]) * (1 - size)
    assert len(frames) <= Tiles.most**2
    assert ((frames[:, :2] <= start + 1e-9) & (frames[:, 2:] >= start + size - 1e-9)).all(axis=1).any()


def test_a_profile_keeps_the_inner_extractor_and_keys_regions_by_it(monkeypatch):
    profile = tiled({"kind": "keypoints", "budget": 50})
    assert Profile.model_validate_json(profile.model_dump_json()) == profile
    keys = {extractor_key(each.extractors["tiles"]) for each in (profile, tiled({"kind": "keypoints"}))}
    monkeypatch.setattr(Keypoints, "version", Keypoints.version + 1)
    extractor_key.cache_clear()
    assert len(keys | {extractor_key(profile.extractors["tiles"])}) == 3


def test_a_bad_inner_table_is_explained():
    with pytest.raises(BadProfile, match="Unknown setting 'budgett'"):
        tiled({"kind": "keypoints", "budgett": 50})
