"""Each recipe of docs/recipes.md, run as it is written."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.pictures import jpeg, saved, scene

RECIPES = Path(__file__).parents[2] / "docs" / "recipes.md"
PROGRAMS = {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"]}


@pytest.fixture
def follow(open_server, tmp_path):
    """Runs the blocks under a heading, and gives what each printed."""
    environment = os.environ | {
        "REGIONSEEK_URL": open_server.url,
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }

    def follow(heading):
        [section] = [each for each in RECIPES.read_text().split("\n## ") if each.startswith(heading)]
        for language, text in re.findall(
            r"```(\w+)\n(.*?)```", section.replace("/mnt/", f"{tmp_path}/"), re.S
        ):
            if language == "csv":
                (tmp_path / "products.csv").write_text(text)
                continue
            done = subprocess.run(
                [*PROGRAMS[language], text],
                cwd=tmp_path,
                env=environment,
                input="y\n",
                capture_output=True,
                text=True,
            )
            assert done.returncode == 0, done.stderr
            yield done.stdout

    return follow


def test_the_shop(follow, fill, tmp_path):
    photos = {"mug-front.jpg": jpeg(0), "mug-side.jpg": jpeg(0, 60), "jug.jpg": jpeg(1), "bowl.jpg": jpeg(2)}
    fill(photos, tmp_path / "catalogue")
    fill({"customer.jpg": jpeg(1, 50)}, tmp_path)
    ingested, similar, searched = follow("A shop")
    assert ingested == "4 indexed.\n"
    assert [hit["id"] for hit in json.loads(similar)["results"]] == ["00502-1"]
    products = re.findall(r'"product": "(\d+)"', searched)
    assert (products[0], sorted(products)) == ("00502", ["00417", "00502", "00733"])
    assert sorted(re.findall(r"\w+-?\w+\.jpg", (tmp_path / "duplicates.csv").read_text())) == [
        "mug-front.jpg",
        "mug-side.jpg",
    ]


def test_the_archive(follow, fill, tmp_path):
    pages = [
        scene(seed, (640, 480)).convert("L").point(lambda grey: 200 + grey // 5).convert("RGB")
        for seed in range(4)
    ]
    pages[0].paste(scene(9, (200, 160)), (380, 40))
    pages[2].paste(scene(9, (200, 160)), (60, 250))
    scans = {
        "1911/0001.tif": saved(pages[0], "TIFF"),
        "1912/0001.tif": saved(pages[1], "TIFF", save_all=True, append_images=[pages[2]]),
        "1912/0002.tif": saved(pages[3], "TIFF"),
        "drafts/0001.tif": saved(pages[0], "TIFF"),
    }
    root, steps = fill(scans, tmp_path / "nas" / "letters"), follow("An archive")
    assert next(steps) == "4 indexed, 1 skipped.\n"
    box = re.search(r"\n2 .* 1912/0001.tif \(page 2\) +([\d,]+)", next(steps))[1]
    assert json.loads(f"[{box}]") == pytest.approx([60, 250, 200, 160], abs=10)
    assert (tmp_path / "stamp.html").read_text().count("<figure>") == 4
    (root / "1912/0002.tif").unlink()
    assert [each.endswith(" 1 pruned.\n") for each in steps] == [True]


def test_the_back_end(follow, fill, tmp_path):
    fill({"a.jpg": jpeg(0)}, tmp_path / "known")
    fill(
        {"1.jpg": jpeg(0, 50), "2.jpg": jpeg(1), "3.jpg": jpeg(1, 50), "4.jpg": b"text"},
        tmp_path / "incoming",
    )
    _, verdicts = follow("A back end")
    assert verdicts.splitlines() == [
        "1.jpg banned",
        "2.jpg new",
        "3.jpg a copy of 2",
        "4.jpg refused (not_an_image)",
    ]
