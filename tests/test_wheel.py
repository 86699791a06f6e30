import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx

from tests.harness import Server, ok

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_all_that_the_service_needs(tmp_path, monkeypatch):
    source = tmp_path / "source"
    for folder in ("app", "migrations"):
        ignored = shutil.ignore_patterns("__pycache__", "*.egg-info")
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=ignored)
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('.')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    shutil.unpack_archive(next(source.glob("*.whl")), tmp_path / "installed", "zip")

    def files(package):
        found = (
            Path(folder, name) for folder, _, names in os.walk(package, followlinks=True) for name in names
        )
        return {path.relative_to(package) for path in found}

    assert files(tmp_path / "installed" / "regionseek") == files(source / "app" / "regionseek")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    monkeypatch.chdir(tmp_path)
    with Server(tmp_path / "data", "--no-worker") as server:
        ok(server.http.post("/collections", json={"name": "a", "profile": "standard"}))
        assert server.http.get("/").status_code == httpx.codes.OK
