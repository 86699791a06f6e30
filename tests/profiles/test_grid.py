import pytest

from regionseek.errors import BadProfile
from regionseek.profiles.grid import expanded
from regionseek.profiles.profile import Profile, load_profile


def test_a_grid_stands_for_every_combination_and_a_lone_blank_keeps_its_type():
    table = {"grid": {"a": ["x", "y"], "n": [1, 2]}, "of": "{a}{n}", "inner": {"sizes": ["{n}", 7]}}
    tables = expanded({"{a}-{n}": table, "plain": {"of": "{a}"}})
    assert list(tables) == ["x-1", "x-2", "y-1", "y-2", "plain"]
    assert tables["y-2"] == {"of": "y2", "inner": {"sizes": [2, 7]}}
    assert tables["plain"] == {"of": "{a}"}


@pytest.mark.parametrize(
    ("name", "grid", "message"),
    [
        ("same", {"size": [5, 6]}, "Two tables are named 'same'"),
        ("s{sise}", {"size": [5]}, "'sise', which is not in its grid"),
        ("s{size}", {"size": 5}, "a table of lists"),
        ("s{size}", {"size": []}, "a table of lists"),
        ("s{size}{n}", {"size": [5] * 99, "n": [1] * 99}, "over 1000 combinations"),
    ],
)
def test_a_faulty_grid_is_explained(name, grid, message):
    system = {
        "grid": grid,
        "extractor": "e",
        "encoder": {"kind": "words", "descriptor": "hsv", "size": "{size}"},
    }
    with pytest.raises(BadProfile, match=f"systems: .*{message}"):
        Profile(name="p", extractors={"e": {"kind": "segments"}}, systems={name: system})


def test_the_first_papers_profile_has_its_145_systems_and_survives_being_stored():
    profile = load_profile("paper-regions")
    assert len({(system.extractor, system.encoder) for system in profile.systems.values()}) == 145
    assert Profile.model_validate_json(profile.model_dump_json()) == profile
