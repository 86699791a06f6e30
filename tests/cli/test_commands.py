import csv
import json
import re
import socket
import subprocess
import sys
from unittest.mock import Mock

import pytest
from PIL import Image

from regionseek.cli import progress
from regionseek.client import Upload, connection
from regionseek.vision.models.library import Models
from tests.pictures import jpeg, jpegs, saved, scene

HEAVY = {
    "numpy",
    "PIL",
    "cv2",
    "faiss",
    "numba",
    "scipy",
    "skimage",
    "sklearn",
    "openvino",
    "sqlalchemy",
    "fastapi",
}
NASTY = "\x1b[31m[bold]<script>\u202e\x9b\n=cmd()"


@pytest.fixture
def shop(cli):
    colours = ["red", "red", "blue"]
    cli.collection.ingest(
        Upload(jpeg(n), f"{n}.jpg", f"p{n}", {"colour": each}) for n, each in enumerate(colours)
    )
    return cli


def loaded_by(*arguments):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *map(str, arguments)], capture_output=True, text=True, check=True
    )
    return set(re.findall(r"\| +(\w+)", result.stderr))


def test_help_the_client_and_an_ingest_load_no_heavy_library(cli, fill):
    ingest = "ingest", fill(jpegs([0])), "--sync", "-c", cli.name, "--url", cli.url
    assert not loaded_by("-m", "regionseek", "--help") & {*HEAVY, "httpx", "pydantic"}
    for loaded in loaded_by("-c", "import regionseek.client"), loaded_by("-m", "regionseek", *ingest):
        assert "httpx" in loaded
        assert not loaded & HEAVY


def test_a_box_on_one_sample_is_found_in_another(cli, tmp_path):
    cli.bare("samples", tmp_path)
    assert len(list(tmp_path.iterdir())) == 12
    cli("ingest", *(tmp_path / name for name in ("motorcycle_right.png", "coffee.png", "rocket.jpg")))
    best = cli.json("search", tmp_path / "motorcycle_left.png", "--box", "100,280,200,200")[0]
    assert best["name"] == "motorcycle_right.png"
    assert list(best["box"].values()) == pytest.approx([56, 280, 200, 200], abs=25)
    (tmp_path / "coffee.png").write_bytes(b"mine")
    cli.bare("samples", tmp_path, code=4)
    assert (tmp_path / "coffee.png").read_bytes() == b"mine"


def test_search_passes_its_options_on(shop, fill):
    def ids(*words, **expected):
        return [hit["id"] for hit in shop.json("search", *words, **expected)]

    root = fill({"q.jpg": jpeg(1), "new.jpg": jpeg(7), "bad.jpg": b""})
    assert ids(root / "q.jpg", "--limit", 1) == ids("--id", "p1", "--match", "copy") == ["p1"]
    assert ids("--id", "p1", "--group-by", "colour") == ["p1", "p2"]
    assert ids("--id", "p1", "--filter", '{"colour": "blue"}') == ["p2"]
    assert ids(root / "new.jpg", "--match", "copy", code=1) == []
    tuning = "--systems", "hsv", "--weights", "hsv=2", "--fusion", "combmax", "--no-rerank", "--explain"
    assert re.search(r"1\.jpg +copy +p1 +hsv:1 ", shop("search", "--id", "p1", *tuning).stdout)
    good, bad = shop.json("search", root / "q.jpg", root / "bad.jpg", code=1)
    assert (good["results"][0]["id"], bad["error"]["code"]) == ("p1", "empty_file")


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        ("search", 2, "Give a file"),
        ("search absent.jpg", 2, "absent.jpg: No such file"),
        ("search --id x --box 1,2", 2, "x,y,width,height"),
        ("search --id x --filter {colour:red}", 2, "--filter takes a JSON object"),
        ("search --id x --html photo.jpg", 2, "hits.html"),
        ("search --id x --url localhost:8000", 2, "http://"),
        ("search --id x", 3, "Unknown collection"),
        ("images delete", 2, "either ids or --filter"),
        ("images show ..", 2, "dots"),
    ],
)
def test_an_error_is_one_line_with_an_exit_code_for_its_kind(cli, words, code, cause):
    result = cli(*words.split(), code=code)
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)
    assert cause in result.stderr


def test_a_service_that_is_down_is_named(cli, monkeypatch):
    monkeypatch.setattr(connection, "FIRST_PAUSE_SECONDS", 0)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        said = cli("jobs", "list", "--url", f"http://me:secret@{address}", code=5).stderr
    assert f"No answer from http://{address} " in said


def test_names_and_metadata_stay_text_everywhere(cli, tmp_path):
    uploads = [
        Upload(jpeg(0), NASTY, "a", {NASTY: NASTY}),
        Upload(jpeg(0), "=cmd()", "b"),
        Upload(b"", NASTY),
    ]
    [job, *_] = cli.collection.ingest(uploads[::-1])
    sheet, table = tmp_path / "hits.html", tmp_path / "copies.csv"
    for result in (
        cli("search", "--id", "a", "--box", "10,10,100,80", "--html", sheet),
        cli("images", "list"),
        cli("images", "list", "--json"),
        cli("images", "show", "a"),
        cli("duplicates", "--csv", table),
        cli.bare("jobs", "show", job.id),
    ):
        assert "[31m[bold]<script>" in result.output
        assert not re.search("[\x1b\u202e\x9b]|\n=cmd", result.output)
    page = sheet.read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert re.findall(r'(?:src|href)="(.{11})', page) == ["data:image/"] * 3
    assert 'class="box" style="left:6.25%;top:8.33%;width:62.50%;height:66.67%"' in page
    with table.open(encoding="utf-8-sig", newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)] == [NASTY, "'=cmd()"]


def test_an_image_is_put_patched_and_saved(shop, fill):
    root = fill({"new.jpg": jpeg(1, quality=60)})
    stored = shop.json(
        "images", "put", "x", root / "new.jpg", "--metadata", '{"a": 1, "b": 2}', "--match", "copy"
    )
    assert [hit["id"] for hit in stored["matches"]] == ["p1"]
    assert shop.json("images", "patch", "x", '{"a": null}')["metadata"] == {"b": 2}
    assert [image["id"] for image in shop.json("images", "list", "--filter", '{"b": 2}')] == ["x"]
    shop("images", "save", "p0", root / "part.jpg", "--box", "0,0,50,40")
    assert Image.open(root / "part.jpg").size == (50, 40)
    assert "File exists" in shop("images", "save", "p0", root / "new.jpg", code=2).stderr


def test_a_delete_needs_a_yes_and_a_dry_run_deletes_nothing(shop):
    reds = "images", "delete", "--filter", '{"colour": "red"}'
    assert shop.json(*reds, "--dry-run", "--yes") == {"matched": 2, "deleted": 0, "ids": ["p0", "p1"]}
    shop(*reds, answer="\n", code=1)
    shop("images", "delete", "--filter", "{}", "--yes", code=2)
    shop("images", "delete", "p2", "typo", "--yes", code=3)
    shop.bare("collections", "delete", shop.name, code=2)
    assert len(shop.images()) == 3
    assert shop(*reds, answer="y\n").stdout == "Deleted 2 images.\n"
    assert list(shop.images()) == ["2.jpg"]


def test_a_collection_is_created_moved_to_another_profile_and_deleted(terminal_at, open_server, fill):
    cli = terminal_at(open_server)
    cli.bare("collections", "create", cli.name, "--profile", "fast")
    cli.bare("collections", "create", cli.name, code=4)
    cli("ingest", fill(jpegs([0])))
    assert cli.json("reindex", "--profile", "scans")["state"] == "ready"
    assert re.search(rf"{cli.name} +scans +1 +ready", cli.bare("collections", "list").stdout)
    cli.bare("collections", "delete", cli.name, "--yes")
    cli.bare("collections", "show", cli.name, code=3)


def test_a_jobs_failures_are_retried(terminal_at, open_server, fill):
    cli = terminal_at(open_server)
    cli("ingest", fill({"a.jpg": b""}), "--in-place", code=1)
    [job] = cli.json("jobs", "list")
    assert "The file is empty." in cli.bare("jobs", "show", job["id"]).stdout
    fill({"a.jpg": jpeg(0)})
    assert cli.bare("jobs", "retry", job["id"]).stdout == "1 indexed.\n"


def test_a_job_is_cancelled(cli):
    [job] = cli.collection.queue(jpegs(range(100, 200)).values())
    assert json.loads(cli.bare("jobs", "cancel", job.id, "--json").stdout)["state"] == "cancelled"


def test_compare_answers_with_its_exit_code(cli, fill):
    root = fill({"a.png": saved(scene(0), "PNG"), "b.jpg": jpeg(0), "c.jpg": jpeg(1)})
    assert cli.bare("compare", root / "a.png", root / "b.jpg").stdout.startswith("A copy")
    assert cli.bare("compare", root / "a.png", root / "c.jpg", code=1).stdout == "No match.\n"


def test_pull_fetches_what_the_profile_needs(cli, monkeypatch, tmp_path):
    assert "Choose from" in cli.bare("models", "pull", "absent", "--folder", tmp_path, code=2).stderr
    monkeypatch.setattr(Models, "fetch", fetch := Mock())
    monkeypatch.setenv("REGIONSEEK_PROFILE", "fast")
    cli.bare("models", "pull")
    assert cli.bare("models", "pull", "--profile", "classic").stdout == "No model is needed.\n"
    [[model], []] = [call.args[0] for call in fetch.call_args_list]
    assert "dinov2" in model


def test_a_terminal_gets_a_progress_bar(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with progress.bar("Sending") as advance:
        advance(3, 7)
    printed = capsys.readouterr()
    assert (printed.out, "3/7" in printed.err) == ("", True)


def test_classify_lists_the_likeliest_label_first(shop, fill):
    shop.collection.images.put("p3", jpeg(2, quality=75), metadata={"colour": "blue"})
    query = fill({"q.jpg": jpeg(2, quality=60)}) / "q.jpg"
    assert shop("classify", query, "--field", "colour", "--classifier", "knn").stdout.split()[3::2] == [
        "blue",
        "red",
    ]
