import json

import pytest

from regionseek.errors import BadProfile, UnknownChoice
from regionseek.profiles.profile import Profile, extractor_key, load_profile, profile_names
from regionseek.vision.segments import Segments

MINE = """
[extractors.coarse]
kind = "segments"
scales = [400]

[systems.colour]
extractor = "coarse"
encoder = { kind = "words", descriptor = "hsv", size = 64 }
"""


def loaded(folder, text, encoding="utf-8"):
    (folder / "mine.toml").write_text(text, encoding)
    return load_profile("mine", folder)


@pytest.mark.parametrize("name", profile_names())
def test_a_shipped_profile_survives_being_stored_as_json(name):
    profile = load_profile(name)
    assert Profile.model_validate(json.loads(json.dumps(profile.model_dump(mode="json")))) == profile


def test_a_stored_profile_spells_out_its_defaults(tmp_path):
    stored = loaded(tmp_path, MINE).model_dump(mode="json")
    assert stored["extractors"]["coarse"]["segmenter"] == "felzenszwalb"
    assert stored["systems"]["colour"]["encoder"]["weighting"] == "count"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_users_own_profile_is_found_beside_the_shipped_ones(tmp_path, encoding):
    assert loaded(tmp_path, MINE, encoding).extractors == {"coarse": Segments(scales=(400,))}
    assert {"classic", "mine"} <= set(profile_names(tmp_path))


@pytest.mark.parametrize("name", ["missing", "../profiles/classic", ""])
def test_an_unknown_profile_lists_the_known_ones(name):
    with pytest.raises(UnknownChoice, match="classic"):
        load_profile(name)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"segments"', '"segment"', "extractors.coarse: Unknown kind 'segment'. Choose from: segments"),
        ('kind = "segments"', "", "extractors.coarse: This must be a table with a kind"),
        ("scales", "scale", "Unknown setting 'scale'. Choose from: segmenter, scales"),
        ("scales = [400]", 'segmenter = "slic"', "Unknown segmenter 'slic'. Choose from: felzenszwalb"),
        ("scales = [400]", 'histograms = ["lbp"]', "Unknown descriptor 'hsv'. Choose from: lbp"),
        ("[400]", "[]", "extractors.coarse.scales: "),
        ("size = 64", "size = 0", "systems.colour.encoder.size: "),
        ('= "coarse"', '= "fine"', "systems.colour: Unknown extractor 'fine'. Choose from: coarse"),
        ("extractor =", "wieght = 2\nextractor =", "systems.colour.wieght: Unknown setting"),
        ("extractor =", "weight = nan\nextractor =", "systems.colour.weight: "),
        ("extractor =", "weight = 0\nextractor =", "a weight above 0"),
        ("[extractors", 'fusion = "sum"\n[extractors', "Unknown fusion rule 'sum'. Choose from: combsum"),
        ("[extractors", "[verification]\n[extractors", "verification: Unknown system 'keypoints'"),
        ("[extractors", "[verification]\nx = 1\n[extractors", "verification.x: Unknown setting"),
        ("[400]", "[400", "line"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, right, wrong, message):
    with pytest.raises(BadProfile, match=rf"mine\.toml.*{message}"):
        loaded(tmp_path, MINE.replace(right, wrong))


def test_an_extractors_key_follows_its_settings_and_version(monkeypatch):
    key = extractor_key(Segments(scales=(400.0,)))
    assert len(key) <= 64
    assert key == extractor_key(Segments(scales=(400,))) != extractor_key(Segments(scales=(401,)))
    monkeypatch.setattr(Segments, "version", Segments.version + 1)
    extractor_key.cache_clear()
    assert key != extractor_key(Segments(scales=(400,)))


@pytest.mark.parametrize("value", ["9" * 5000, "[" * 5000], ids=["digits", "brackets"])
def test_a_value_too_long_or_too_deep_for_python_is_a_bad_profile(value, tmp_path):
    (tmp_path / "own.toml").write_text(f"depth = {value}")
    with pytest.raises(BadProfile, match="cannot be used"):
        load_profile("own", tmp_path)
