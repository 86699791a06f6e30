import os
from pathlib import Path

import pytest
from hypothesis import settings

from regionseek.vision.models.library import Models

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the benchmark photos in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def models():
    if not (folder := os.environ.get("REGIONSEEK_TEST_MODELS")):
        pytest.skip("needs model weights: set REGIONSEEK_TEST_MODELS to a folder to fetch them into")
    return Models(Path(folder), threads=2)
