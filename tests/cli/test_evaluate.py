import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from regionseek.cli.main import app
from regionseek.ranking.fusion import FUSIONS
from tests.pictures import jpeg

LABELS = ("[bold]cats", "dogs :dog:")


@pytest.fixture
def pets(tmp_path):
    for seed, label in enumerate(LABELS):
        (folder := tmp_path / "pets" / label).mkdir(parents=True)
        for quality in (60, 90):
            (folder / f"{quality}.jpg").write_bytes(jpeg(seed, quality))
    return tmp_path / "pets"


def test_a_label_that_the_terminal_cannot_show_is_spelled_out(pets, tmp_path):
    (pets / LABELS[0]).rename(pets / "猫\x1b[2J")
    arguments = ["evaluate", str(pets), "--profile", "classic", "--out", str(tmp_path)]
    assert "\\u732b\\x1b[2J" in CliRunner(charset="cp1252").invoke(app, arguments).stdout


def test_it_prints_tables_writes_figures_and_draws_curves(pets, tmp_path):
    profiles = ["--profile", "classic", "--profile", "paper-phrases"]
    result = CliRunner().invoke(app, ["evaluate", str(pets), *profiles, "--out", str(tmp_path / "out")])
    assert result.exit_code == 0, result.output
    for text in (
        *LABELS,
        *FUSIONS,
        "hsv alone",
        "surf-nnp-image alone",
        "Best accuracy",
        "2-fold on 4 images",
    ):
        assert text in result.stdout
    for name in ("classic", "paper-phrases"):
        report = json.loads((tmp_path / "out" / f"{name}.json").read_text())
        assert report["categories"] == dict.fromkeys(LABELS, 1)
        assert len(report["search"]["curve"]) == len(report["recalls"])
        with Image.open(tmp_path / "out" / f"{name}.png") as curves:
            assert len(curves.getcolors(1 << 24)) > 50
