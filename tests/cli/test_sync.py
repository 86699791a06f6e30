import hashlib
import os
import shutil
from pathlib import Path
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regionseek.cli.ingesting import digests
from regionseek.cli.ingesting.sync import merge_patch
from regionseek.services.gallery import _merged
from tests.pictures import jpeg, jpegs, saved, scene

PRUNE = "--prune", "--yes"
ODD_NAMES = [
    "写真 🙂.jpg",
    "صورة\u202e.jpg",
    "a \"b\"; c='d'.jpg",
    "back\\slash\\\\.jpg",
    "C:\\x.jpg",
    "100%22.jpg",
    '100".jpg',
    " two\nlines\t.jpg",
    normalize("NFC", "é.jpg"),
    normalize("NFD", "é.jpg"),
    os.fsdecode(b"caf\xe9/a.jpg"),
    os.fsdecode(b"caf\xe8/a.jpg"),
]


def test_only_what_is_new_or_changed_is_sent_and_a_changed_file_keeps_its_id_and_metadata(cli, fill):
    root = fill(jpegs(range(3)))
    assert cli.counts(root, "--sync") == {"indexed": 3}
    before = cli.collection.images.patch(cli.images()["1.jpg"].id, {"note": "kept"})
    assert cli.counts(root, "--sync") == {"unchanged": 3}
    fill({"1.jpg": jpeg(11), "3.jpg": jpeg(3)})
    assert cli.counts(root, "--sync") == {"indexed": 2, "unchanged": 2}
    assert [job.total for job in cli.collection.jobs()] == [2, 3]
    after = cli.images()["1.jpg"]
    assert (after.id, after.metadata, cli.collection.images.file(after.id)) == (
        before.id,
        {"note": "kept"},
        jpeg(11),
    )


def test_changed_rows_are_applied_and_other_metadata_stays(cli, fill, tmp_path):
    root, rows = fill(jpegs(range(4))), tmp_path / "rows.csv"
    rows.write_text("file,id,price,sale\n0.jpg,a,1,\n1.jpg,b,2,y\n2.jpg,c,3,y\n3.jpg,d,4,y")
    cli("ingest", root, "--sync", "--manifest", rows)
    for image_id in "abcd":
        cli.collection.images.patch(image_id, {"note": image_id})
    rows.write_text("file,id,price,sale\n0.jpg,a,1,\n1.jpg,b,20,\n2.jpg,c,30,\n3.jpg,e,4,")
    fill({"2.jpg": jpeg(12)})
    assert cli.counts(root, "--sync", "--manifest", rows) == {"unchanged": 1, "relabelled": 1, "indexed": 2}
    assert {image.id: image.metadata for image in cli.collection.images} == {
        "a": {"price": "1", "note": "a"},
        "b": {"price": "20", "note": "b"},
        "c": {"price": "30", "note": "c"},
        "e": {"price": "4", "note": "d"},
    }


def test_prune_shows_what_is_gone_and_deletes_it_only_when_told_to(cli, fill, tmp_path):
    pages = saved(scene(5), "TIFF", save_all=True, append_images=[scene(6)])
    root = fill({"0.jpg": jpeg(0), "book.tif": pages})
    cli("ingest", root, fill({"book.tif": pages}, tmp_path / "elsewhere"), "--sync")
    (root / "book.tif").unlink()
    assert "book.tif (page 2)" in cli("ingest", root, "--prune", answer="n\n", code=1).stderr
    assert "--yes" in cli("ingest", root, "--prune", code=2).stderr
    assert cli.collection.summary().images == 5
    assert cli.counts(root, "--prune", answer="y\n") == {"unchanged": 1, "pruned": 2}
    assert sorted((Path(image.source).name, image.name) for image in cli.collection.images) == [
        ("elsewhere", "book.tif"),
        ("elsewhere", "book.tif"),
        ("pictures", "0.jpg"),
    ]


def test_prune_spares_what_is_excluded_or_cannot_be_read(cli, fill, monkeypatch):
    spared = ["a.jpg", "raw/b.jpg", "gone.raw.jpg", "locked/deep/c.jpg", "mount/d.jpg", "link.jpg"]
    root = fill(dict.fromkeys([*spared, "gone.jpg"], jpeg(0)))
    cli("ingest", root)
    for name in ("gone.jpg", "gone.raw.jpg", "link.jpg"):
        (root / name).unlink()
    shutil.rmtree(root / "mount")
    for name in ("mount", "link.jpg"):
        (root / name).symlink_to("nowhere")

    def scandir(folder, listed=os.scandir):
        if folder == root / "locked":
            raise PermissionError
        return listed(folder)

    monkeypatch.setattr(os, "scandir", scandir)
    counts = cli.counts(root, *PRUNE, "--exclude", "raw", "--exclude", "*.raw.jpg", code=1)
    assert counts == {"unchanged": 1, "skipped": 1, "failed": 3, "pruned": 1}
    assert cli.images().keys() == set(spared)


@pytest.mark.parametrize("left", [None, {}, {"@eaDir/0.jpg": jpeg(0), ".DS_Store": b"", "Thumbs.db": b"x"}])
def test_prune_refuses_a_root_that_looks_unmounted(cli, fill, left):
    root = fill(jpegs([0]))
    cli("ingest", root)
    shutil.rmtree(root)
    if left is not None:
        fill(left).mkdir(exist_ok=True)
    assert "mounted" in cli("ingest", root, *PRUNE, code=2).stderr
    assert list(cli.images()) == ["0.jpg"]


def test_prune_spares_a_share_below_the_root_that_looks_unmounted(cli, fill):
    root = fill(dict.fromkeys(["a.jpg", "mug/b.jpg", *(f"share/{n}/c.jpg" for n in range(10))], jpeg(0)))
    cli("ingest", root)
    for name in ("share", "mug"):
        shutil.rmtree(root / name)
        (root / name).mkdir()
    result = cli("ingest", root, *PRUNE)
    assert ("1 pruned" in result.stdout, "its 10 images stay" in result.stderr) == (True, True)
    (root / "share").rmdir()
    assert cli.counts(root, *PRUNE) == {"unchanged": 1, "pruned": 10}


def test_one_source_cannot_be_two_folders_that_would_prune_each_other(cli, fill):
    root = fill({"a/0.jpg": jpeg(0), "b/1.jpg": jpeg(1)})
    assert "one folder" in cli("ingest", root / "a", root / "b", "--source", "nas", *PRUNE, code=2).stderr
    assert "take folders" in cli("ingest", root / "a/0.jpg", "--source", "nas", *PRUNE, code=2).stderr


def test_a_renamed_file_takes_its_id_along_and_is_not_pruned(cli, fill, tmp_path):
    root, rows = fill({"old.jpg": jpeg(0)}), tmp_path / "rows.csv"
    rows.write_text("file,id\nold.jpg,7")
    cli("ingest", root, "--manifest", rows)
    (root / "old.jpg").rename(root / "new.jpg")
    rows.write_text("file,id\nnew.jpg,7")
    assert cli.counts(root, "--manifest", rows, *PRUNE) == {"indexed": 1}
    assert cli.images()["new.jpg"].id == "7"


def test_files_of_any_name_are_synced_and_pruned_each_by_itself(cli, fill):
    root = fill(dict.fromkeys(["plain.jpg", *ODD_NAMES], jpeg(0)))
    if len(list(root.rglob("*.jpg"))) <= len(ODD_NAMES):
        pytest.skip("needs a file system that tells these names apart")
    assert cli.counts(root, *PRUNE) == {"indexed": len(ODD_NAMES) + 1}
    for left, name in zip(range(len(ODD_NAMES), 0, -1), ODD_NAMES, strict=True):
        (root / name).unlink()
        assert cli.counts(root, *PRUNE) == {"unchanged": left, "pruned": 1}
    assert list(cli.images()) == ["plain.jpg"]


def test_a_share_may_move_and_spell_its_accents_the_other_way(cli, fill, tmp_path):
    cli("ingest", fill({normalize("NFD", "été/à.jpg"): jpeg(0)}), "--source", "nas")
    moved = fill({normalize("NFC", "été/à.jpg"): jpeg(0)}, tmp_path / "moved")
    assert cli.counts(moved, "--source", "nas", *PRUNE) == {"unchanged": 1}
    fill({normalize("NFC", "été/à.jpg"): jpeg(1)}, moved)
    assert cli.counts(moved, "--source", "nas", *PRUNE) == {"indexed": 1}
    assert [cli.collection.images.file(image.id) for image in cli.collection.images] == [jpeg(1)]


def test_a_folder_in_place_is_synced_and_pruned_too(terminal_at, open_server, fill):
    cli, root = terminal_at(open_server), fill(jpegs(range(2)) | {os.fsdecode(b"\xe9%22.jpg"): jpeg(2)})
    assert cli.counts(root, "--in-place") == {"indexed": 3}
    (root / "0.jpg").unlink()
    fill({"1.jpg": jpeg(11)})
    assert cli.counts(root, "--in-place", *PRUNE) == {"indexed": 1, "skipped": 1, "pruned": 1}
    assert [image.in_place for image in cli.collection.images] == [True, True]


def test_an_emptied_cell_removes_its_field_in_place_too(terminal_at, open_server, fill, tmp_path):
    cli, root, rows = terminal_at(open_server), fill(jpegs([0])), tmp_path / "rows.csv"
    rows.write_text("file,id,price,sale\n0.jpg,a,1,y")
    cli("ingest", root, "--in-place", "--manifest", rows, "--metadata", '{"note": "kept"}')
    rows.write_text("file,id,price,sale\n0.jpg,a,2,")
    cli("ingest", root, "--in-place", "--sync", "--manifest", rows)
    assert cli.collection.images.get("a").metadata == {"price": "2", "note": "kept"}


def test_a_file_is_hashed_again_only_if_it_has_changed(cli, fill, monkeypatch):
    monkeypatch.setattr(digests, "SETTLED_NS", -(10**9))
    root, read = fill({"a.jpg": jpeg(0) + b"1", "b.jpg": jpeg(1)}), []
    cli("ingest", root, "--sync")
    monkeypatch.setattr(
        hashlib,
        "file_digest",
        lambda file, kind, real=hashlib.file_digest: read.append(file.name) or real(file, kind),
    )
    status = (root / "a.jpg").stat()
    fill({"a.jpg": jpeg(0) + b"2"})
    os.utime(root / "a.jpg", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert cli.counts(root, "--sync") == {"indexed": 1, "unchanged": 1}
    assert read == [str(root / "a.jpg")]
    [cache] = Path(os.environ["XDG_CACHE_HOME"]).rglob("*.json")
    cache.write_text(cache.read_text()[:30])
    assert cli.counts(root, "--sync") == {"unchanged": 2}


values = st.recursive(
    st.integers(0, 2) | st.lists(st.integers(0, 1)),
    lambda inner: st.dictionaries(st.sampled_from("abc"), inner),
)
objects = st.dictionaries(st.sampled_from("abc"), values)


@given(objects, objects)
def test_the_service_makes_the_wanted_metadata_of_a_patch(old, new):
    assert _merged(old, merge_patch(old, new)) == new
    assert merge_patch(new, new) == {}
