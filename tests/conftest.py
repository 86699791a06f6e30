import os
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import settings
from sqlalchemy import create_engine, make_url

from regionseek.settings import Settings
from regionseek.vision.models.library import Models
from tests.harness import Collection, Server, in_process
from tests.pictures import jpegs

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("REGIONSEEK_TEST_EVERYTHING"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped here. {report.longrepr[-1]}"
    return report


@contextmanager
def new_database(kind):
    if kind == "sqlite":
        yield None
        return
    if not (url := os.environ.get("REGIONSEEK_TEST_POSTGRES")):
        pytest.skip("needs a PostgreSQL server: set REGIONSEEK_TEST_POSTGRES to its URL")
    server, name = make_url(url).set(drivername="postgresql+psycopg"), f"test_{uuid.uuid4().hex}"
    engine = create_engine(server, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield server.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def database_kind(request):
    return request.param


@pytest.fixture
def fresh(database_kind, tmp_path):
    """The settings of a service with nothing in it."""
    with new_database(database_kind) as url:
        yield Settings(data=tmp_path / "data", database_url=url, profile="classic", describers=1)


@pytest.fixture
def alone(fresh):
    """A service that no other test has touched."""
    with in_process(fresh) as site:
        yield site


@pytest.fixture(scope="session")
def site(database_kind, tmp_path_factory):
    """A service that tests share, each with collections of its own."""
    with (
        new_database(database_kind) as url,
        in_process(
            Settings(data=tmp_path_factory.mktemp("site"), database_url=url, profile="classic")
        ) as site,
    ):
        yield site


@pytest.fixture
def collection(site):
    return Collection(site)


@pytest.fixture(scope="session")
def album(site):
    """Thirty pictures, which no test changes."""
    album = Collection(site)
    album.ingest(jpegs(range(30)))
    return album


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real server with its worker, which tests share."""
    with Server(tmp_path_factory.mktemp("server") / "data") as server:
        yield server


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
