import numpy as np

from regionseek.profiles.profile import load_profile
from regionseek.services.generation import Generation
from regionseek.values import Picture
from tests.pictures import scene


def test_area_and_count_share_a_vocabulary_and_each_gets_its_own_signature():
    profile, picture = load_profile("paper-regions"), Picture(np.asarray(scene(0)), 160, 120, "image/png")
    regions = {name: extractor.extract(picture, None) for name, extractor in profile.extractors.items()}
    generation = Generation.fit(profile, lambda name: [regions[name]])
    (together,) = generation.encode([regions])
    assert len(generation.fitted) == 75
    for name, system in profile.systems.items():
        (alone,) = generation.signatures(name, [regions[system.extractor]])
        assert np.array_equal(alone.arrays["weights"], together[name].arrays["weights"])
    by_area, by_count = (together[f"hsv-turbo50-500-{each}"].arrays["weights"] for each in ("area", "count"))
    assert not np.array_equal(by_area, by_count)
