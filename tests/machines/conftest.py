"""PostgreSQL and an S3 store. Every client here has explicit keys and the test's own endpoint."""

import os
import uuid
from urllib.parse import urlsplit

import pytest
from obstore.store import S3Store

from regionseek.settings import Settings
from tests.conftest import new_database
from tests.machines.relay import Relay
from tests.services.care.conftest import shop  # noqa: F401


@pytest.fixture
def s3(monkeypatch):
    """The way to the store, which a test may cut."""
    if not (url := os.environ.get("REGIONSEEK_TEST_S3")):
        pytest.skip("needs an S3 store: set REGIONSEEK_TEST_S3 to http://KEY:SECRET@HOST:PORT/BUCKET")
    store = urlsplit(url)
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Relay((store.hostname, store.port)) as relay:
        monkeypatch.setenv("AWS_ENDPOINT_URL", relay.url)
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", store.username)
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", store.password)
        yield relay


@pytest.fixture
def new_store(s3):
    """Gives the URLs of empty stores."""
    store, folder = urlsplit(os.environ["REGIONSEEK_TEST_S3"]), uuid.uuid4().hex
    root = f"s3:/{store.path}/{folder}"
    objects = S3Store.from_url(root, client_options={"allow_http": True})
    # SeaweedFS makes the bucket at the first write.
    objects.put("made", b"")
    yield lambda: f"{root}/{uuid.uuid4().hex}"
    s3.refusal = None
    objects.delete([found["path"] for found in objects.list().collect()])


@pytest.fixture
def cluster(new_store, tmp_path):
    """The settings of a service on PostgreSQL and S3, with nothing in it."""
    with new_database("postgresql") as url:
        yield Settings(
            data=tmp_path / "data", database_url=url, store_url=new_store(), profile="classic", describers=1
        )


@pytest.fixture
def fresh(cluster):
    return cluster
