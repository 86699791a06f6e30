import json
import uuid

from tests.harness import Collection, names, ok
from tests.pictures import jpeg, jpegs, saved, scene
from tests.web.browsing import press, shown_names, visit

AWKWARD = [
    """<script>alert("it's")</script>""",
    "<img src=x onerror=alert(1)>",
    "../../a b#?%20",
    "=cmd() 🐈 שלום",
]


def folder_of(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def test_a_collection_is_created_filled_from_a_folder_and_deleted(page, expect, server, tmp_path):
    new = Collection(server, f"new-{uuid.uuid4().hex[:6]}")
    files = {
        "a.jpg": jpeg(1),
        "deep/b.jpg": jpeg(2),
        "cut.jpg": jpeg(3)[:200],
        ".DS_Store": b"-",
        "notes.txt": b"-",
    }
    files["manifest.csv"] = b"file,id,shelf\ndeep/b.jpg,007,B4\n"
    page.goto(f"{server.url}/#/collections")
    page.get_by_label("Name").fill("no good")
    press(page, "Create collection")
    expect(page.get_by_role("alert")).to_contain_text("letters, digits")
    page.get_by_label("Name").fill(new.name)
    press(page, "Create collection")
    page.locator("input[webkitdirectory]").set_input_files(folder_of(tmp_path, files))
    expect(page.get_by_text("left out")).to_contain_text("notes.txt")
    press(page, "Upload 3 files")
    job = page.get_by_role("article")
    expect(job.get_by_role("status")).to_have_text("done")
    job.get_by_text("1 failed").click()
    expect(job.get_by_role("listitem")).to_contain_text(["cut.jpgThe JPEG file is damaged"])
    assert {i["name"]: i["metadata"] for i in new.images()} == {"a.jpg": {}, "deep/b.jpg": {"shelf": "B4"}}
    assert new.ids()["deep/b.jpg"] == "007"
    page.get_by_role("link", name="Collections").click()
    press(page, f"Delete {new.name}")
    press(page, "Cancel")
    assert new.summary()["images"] == 2
    press(page, f"Delete {new.name}")
    press(page, "Delete")
    expect(page.get_by_role("link", name=new.name)).to_have_count(0)
    expect(page.get_by_text(f"Deleted {new.name}")).to_be_visible()
    visit(page, new)
    expect(page.get_by_role("alert")).to_contain_text(f"no collection named “{new.name}”")


def test_duplicates_are_found_exported_and_deleted_but_for_the_largest(page, expect, server):
    album, large = Collection(server), scene(50, (480, 360))
    album.ingest(jpegs(range(3)) | {"large.jpg": saved(large), "small.jpg": saved(large.resize((320, 240)))})
    visit(page, album, "duplicates")
    press(page, "Find duplicates")
    expect(shown_names(page)).to_have_text(["large.jpg", "small.jpg"])
    with page.expect_download() as export:
        press(page, "Export CSV")
    assert [row.split(",")[2] for row in export.value.path().read_text().split()[1:]] == [
        "large.jpg",
        "small.jpg",
    ]
    press(page, "Select all but the largest")
    press(page, "Delete")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", name="No duplicates")).to_be_visible()
    assert sorted(names(album.images())) == ["0.jpg", "1.jpg", "2.jpg", "large.jpg"]


def test_an_image_shows_its_regions_and_can_be_downloaded_and_deleted(page, expect, server):
    album = Collection(server)
    album.ingest(jpegs(range(2)))
    regions = ok(album.http.get(f"{album.url}/images/{album.ids()['1.jpg']}/regions"))["regions"]["keypoints"]
    visit(page, album, "images")
    page.get_by_role("link", name="1.jpg").click()
    page.get_by_role("combobox", name="Regions").select_option("keypoints")
    assert page.locator(".regions").get_attribute("d").count("M") == len(regions) > 0
    with page.expect_download() as original:
        press(page, "Download the original")
    assert (original.value.suggested_filename, original.value.path().read_bytes()) == ("1.jpg", jpeg(1))
    press(page, "Delete the image")
    press(page, "Delete")
    expect(shown_names(page)).to_have_text(["0.jpg"])
    assert names(album.images()) == ["0.jpg"]


def test_peoples_text_stays_text(page, expect, server):
    album, metadata, odd_id = Collection(server), {text: text for text in AWKWARD}, "a'\"<b>%2F#?&🐈"
    manifest = json.dumps([{"file": AWKWARD[0], "id": odd_id, **metadata}])
    album.ingest(
        {name: jpeg(n) for n, name in enumerate(AWKWARD)} | {"<i>.jpg": b"\xff\xd8\xff"}, manifest=manifest
    )
    visit(page, album, "images")
    expect(shown_names(page)).to_have_text(names(album.images()))
    assert sorted(names(album.images())) == sorted(AWKWARD)
    page.get_by_role("link", name=AWKWARD[0]).click()
    for text in AWKWARD:
        expect(page.get_by_role("definition").get_by_text(text, exact=True)).to_be_visible()
    press(page, "Search for this image")
    expect(page.locator(".caption h2")).to_have_text(AWKWARD[0])
    visit(page, album, image=odd_id, field=AWKWARD[2], test="is", value=AWKWARD[2])
    expect(shown_names(page)).to_have_text([AWKWARD[0]])
    visit(page, album, "upload")
    page.get_by_text("1 failed").click()
    expect(page.get_by_role("listitem")).to_contain_text(["<i>.jpg"])
