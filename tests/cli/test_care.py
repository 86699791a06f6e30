import json

import pytest
from typer.testing import CliRunner

from regionseek.cli.main import app
from regionseek.settings import Settings
from tests.harness import Collection, in_process, ok
from tests.pictures import jpeg, jpegs


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


@pytest.fixture
def data(tmp_path, monkeypatch):
    (photos := tmp_path / "photos").mkdir()
    (photos / "kept.jpg").write_bytes(jpeg(9))
    monkeypatch.setenv("REGIONSEEK_FOLDERS", str(photos))
    with in_process(Settings(data=tmp_path / "data", profile="classic")) as site:
        collection = Collection(site)
        ok(collection.post({}, folder=str(photos)))
        collection.ingest(jpegs(range(3)))
    return tmp_path / "data"


def test_back_up_restore_and_check(data, tmp_path):
    backup, restored = tmp_path / "backup", tmp_path / "restored"
    saved = run("backup", backup, "--data", data)
    assert saved.exit_code == 0
    assert "4 images of 1 collection" in saved.stdout and "leaves out 1 file indexed in place" in saved.stdout
    assert json.loads(run("restore", backup, "--data", restored, "--json").stdout)["images"] == 4
    assert run("check", "--data", restored).stdout == "Found no fault.\n"
    assert [run("restore", backup, "--data", data).exit_code, run("restore", data).exit_code] == [4, 2]


def test_damage_is_an_exit_code_until_it_is_repaired(data, tmp_path):
    run("backup", tmp_path / "sound", "--data", data)
    next(data.glob("blobs/*/*")).unlink()
    assert run("backup", tmp_path / "lacking", "--data", data).exit_code == 1
    checked = run("check", "--data", data, "--json")
    [fault] = json.loads(checked.stdout)["faults"]
    assert (checked.exit_code, fault["code"], fault["repaired"]) == (1, "missing_original", False)
    repaired = run("check", "--data", data, "--repair", "--backup", tmp_path / "sound")
    assert (repaired.exit_code, repaired.stdout.splitlines()[-1]) == (0, "Found 1 fault, and repaired 1.")


def test_a_mistyped_data_folder_is_not_created_and_called_sound(tmp_path):
    assert run("check", "--data", tmp_path / "typo").exit_code == 3
    assert run("backup", tmp_path / "backup", "--data", tmp_path / "typo").exit_code == 3
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_database_file_is_named_and_nothing_is_repaired(data):
    sound, files = (data / "regionseek.db").read_bytes(), set(data.glob("blobs/*/*"))
    (data / "regionseek.db").write_bytes(sound[: len(sound) // 2].ljust(len(sound), b"\0"))
    checked = run("check", "--data", data, "--repair")
    assert checked.exit_code in (1, 4) and "Restore a backup" in checked.output
    assert set(data.glob("blobs/*/*")) == files
