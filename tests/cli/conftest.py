import json
import uuid
from importlib.resources import files

import pytest
from typer.testing import CliRunner

from regionseek.cli.main import app
from regionseek.client import Client
from tests.harness import Server


class Terminal:
    """The command line, aimed at one collection of a server."""

    def __init__(self, server):
        self.url, self.name = server.url, f"c{uuid.uuid4().hex[:8]}"
        self.client = Client(server.url)
        self.collection = self.client.collection(self.name)

    def bare(self, *words, code=0, answer=None):
        result = CliRunner().invoke(
            app, list(map(str, words)), answer, env={"REGIONSEEK_URL": self.url}, catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return result

    def __call__(self, *words, **expected):
        return self.bare(*words, "--collection", self.name, **expected)

    def json(self, *words, **expected):
        return json.loads(self(*words, "--json", **expected).stdout)

    def counts(self, *words, **expected):
        """An ingest's counts that are not 0."""
        report = self.json("ingest", *words, **expected)
        return {name: value for name, value in report.items() if value and isinstance(value, int)}

    def images(self):
        return {image.name: image for image in self.collection.images if image.page == 1}


@pytest.fixture
def terminal_at(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    return Terminal


@pytest.fixture
def cli(terminal_at, server):
    return terminal_at(server)


@pytest.fixture
def fill(tmp_path):
    """Writes files, by name, into the test's folder of pictures, and returns that."""

    def fill(contents, root=tmp_path / "pictures"):
        for name, content in contents.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        return root

    return fill


@pytest.fixture(scope="session")
def open_server(tmp_path_factory):
    """It may read the tests' folders and download from this machine, and no profile of it needs a model."""
    profiles = tmp_path_factory.mktemp("profiles")
    for name in ("standard", "scans", "fast"):
        (profiles / f"{name}.toml").write_bytes((files("regionseek.profiles") / "classic.toml").read_bytes())
    settings = {
        "folders": tmp_path_factory.getbasetemp(),
        "url_networks": "127.0.0.1/32",
        "profiles": profiles,
    }
    with Server(tmp_path_factory.mktemp("open") / "data", **settings) as server:
        yield server
