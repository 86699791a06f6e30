import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from regionseek.client import collection
from tests.pictures import jpeg, jpegs, tarred, zipped


@pytest.fixture
def web_url(fill, tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=fill({"far.jpg": jpeg(9)}, tmp_path / "web"))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as web:
        threading.Thread(target=web.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


def test_a_folders_files_are_named_by_their_paths_and_know_their_source(cli, fill):
    root = fill({"a.jpg": jpeg(0), "trip/a.jpg": jpeg(1), "no-suffix": jpeg(2)})
    assert cli("ingest", root / "trip" / "..", "--metadata", '{"shelf": "B4"}').stdout == "3 indexed.\n"
    assert {name: (image.source, image.metadata) for name, image in cli.images().items()} == dict.fromkeys(
        ["a.jpg", "trip/a.jpg", "no-suffix"], (str(root), {"shelf": "B4"})
    )


def test_what_is_no_picture_is_skipped_and_never_sent(cli, fill):
    clutter = {
        "@eaDir/a.jpg": jpeg(1),
        "._a.jpg": b"fork",
        "raw/b.jpg": jpeg(2),
        "c.docx": zipped(jpegs([3])),
    }
    root = fill({"a.jpg": jpeg(0), "film.mp4": b"\0\0\0 ftypisom", **clutter})
    with (root / "film.mp4").open("rb+") as film:
        film.truncate(4 << 30)
    assert cli.counts(root, "--exclude", "raw") == {"indexed": 1, "skipped": 5}
    assert [job.total for job in cli.collection.jobs()] == [1]


def test_each_failure_is_listed_with_its_reason_and_fails_no_other_file(cli, fill):
    root = fill({"a.jpg": jpeg(0), "empty.jpg": b""})
    (root / "link.jpg").symlink_to("nowhere")
    result = cli("ingest", root, code=1)
    assert result.stdout == "1 indexed, 2 failed.\n"
    assert "empty.jpg: The file is empty." in result.stderr
    assert "link.jpg: It cannot be read" in result.stderr


def test_a_missing_path_stops_everything(cli, fill):
    root = fill(jpegs([0]))
    assert "does not exist" in cli("ingest", root, root / "absent", code=2).stderr
    assert cli.name not in [each.name for each in cli.client.collections()]


def test_one_manifest_serves_folders_archives_and_urls_over_many_requests(
    terminal_at, open_server, fill, tmp_path, web_url, monkeypatch
):
    monkeypatch.setattr(collection, "BATCH_FILES", 2)
    cli, root = terminal_at(open_server), fill({"a/x.jpg": jpeg(0), "b/x.jpg": jpeg(1), "y.jpg": jpeg(2)})
    rows = "file;id;n\na\\x.jpg;007;1\nb/x.jpg;;2\nold/y.jpg;;3\nz.jpg;;4\nlost.jpg;;6\n"
    rows += f"{web_url}/far.jpg?key=1;far;5"
    fill({"more.tgz": tarred({"deep/z.jpg": jpeg(3)}), "rows.csv": rows.encode()}, tmp_path)
    paths = root, tmp_path / "more.tgz", f"{web_url}/far.jpg?key=1"
    report = cli.json("ingest", *paths, "--manifest", tmp_path / "rows.csv", code=1)
    assert [(each["name"], each["code"]) for each in report["failures"]] == [("lost.jpg", "missing_file")]
    assert len(report["jobs"]) == 4
    numbers = {name: image.metadata["n"] for name, image in cli.images().items() if image.id != "far"}
    assert numbers == {"a/x.jpg": "1", "b/x.jpg": "2", "y.jpg": "3", "deep/z.jpg": "4"}
    assert [cli.collection.images.get(each).metadata for each in ("007", "far")] == [{"n": "1"}, {"n": "5"}]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("file\nx.jpg", "Give its folder too"), ("file\nq.jpg", "No file is named"), ("file,id", "no rows")],
)
def test_a_manifest_that_cannot_be_followed_sends_nothing(cli, fill, tmp_path, rows, cause):
    root = fill({"a/x.jpg": jpeg(0), "b/x.jpg": jpeg(1)})
    (tmp_path / "rows.csv").write_text(rows)
    assert cause in cli("ingest", root, "--manifest", tmp_path / "rows.csv", code=2).stderr
    assert cli.name not in [each.name for each in cli.client.collections()]


def test_an_id_with_other_bytes_fails_until_replace_is_asked(cli, fill, tmp_path):
    (tmp_path / "rows.json").write_text('[{"file": "a.jpg", "id": "7"}]')
    words = fill({"a.jpg": jpeg(0)}) / "a.jpg", "--manifest", tmp_path / "rows.json"
    cli("ingest", *words)
    fill({"a.jpg": jpeg(1)})
    assert cli.json("ingest", *words, code=1)["failures"][0]["code"] == "id_taken"
    assert cli.counts(*words, "--replace") == {"indexed": 1}
    assert cli.collection.images.file("7") == jpeg(1)


def test_profile_creates_a_collection_and_never_changes_one(terminal_at, open_server, fill):
    cli, root = terminal_at(open_server), fill(jpegs([0]))
    cli("ingest", root, "--profile", "scans")
    cli("ingest", root, "--profile", "scans")
    assert "reindex" in cli("ingest", root, "--profile", "fast", code=4).stderr
    assert cli.collection.summary().profile == "scans"
