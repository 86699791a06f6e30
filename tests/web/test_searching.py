import json
import re

import pytest
from PIL import Image

from tests.harness import names
from tests.pictures import jpeg, saved, scene
from tests.web.browsing import choose, drag, press, route_of, shown_names, visit

PAGE_SIZE = 24
SEND_FILE = """([kind, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "sent.jpg"));
    dispatchEvent(kind === "drop"
        ? new DragEvent(kind, {dataTransfer: data}) : new ClipboardEvent(kind, {clipboardData: data}));
}"""


def test_the_hits_are_the_apis_and_more_come_on_demand(page, expect, shop):
    expected = names(shop.search(jpeg(3), limit=100))
    visit(page, shop)
    choose(page, "query.jpg", jpeg(3))
    expect(shown_names(page)).to_have_text(expected[:PAGE_SIZE])
    expect(page.locator(".card").first).to_contain_text(re.compile("Copy.*100%"))
    press(page, "More hits")
    expect(shown_names(page)).to_have_text(expected)
    expect(page.get_by_role("button", name="More hits")).to_be_hidden()


def test_a_drop_and_a_paste_search_and_back_returns_to_each(page, expect, shop):
    visit(page, shop, "images")
    expect(shown_names(page)).to_have_count(32)
    for kind, seed in (("drop", 4), ("paste", 5)):
        page.evaluate(SEND_FILE, [kind, list(jpeg(seed))])
        expect(page.locator(".results .name").first).to_have_text(f"{seed}.jpg")
    page.go_back()
    expect(shown_names(page).first).to_have_text("4.jpg")
    expect(page.get_by_role("application", name="sent.jpg")).to_be_visible()
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Choose it again")


def test_a_hit_shows_where_its_match_lies_and_a_part_of_it_can_be_searched_for(page, expect, shop):
    hit = shop.search(image_id="stamp")[1]
    corners = "L".join(f"{corner['x']} {corner['y']}" for corner in hit["quadrilateral"])
    visit(page, shop, image="stamp")
    card = page.locator(".card", has_text="holder.jpg")
    expect(card.locator(".match")).to_have_attribute("d", f"M{corners}Z")
    card.get_by_role("link").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"{hit['inliers']} keypoints")
    drag(page, (0.5, 0.5), (1.1, 1.01))
    press(page, "Search for this part")
    expect(shown_names(page)).to_contain_text(["holder.jpg", "stamp.jpg"])
    assert route_of(page) == {"collection": shop.name, "image": "holder", "box": "320,240,320,240"}
    page.go_back()
    expect(page.get_by_role("dialog")).to_contain_text(f"{hit['inliers']} keypoints")
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("open="))
    card.get_by_role("button", name="Search for this match").click()
    expect(page).to_have_url(re.compile("image=holder.*box={x},{y},{width},{height}".format(**hit["box"])))


def test_conditions_in_words_filter_and_a_field_groups(page, expect, shop):
    def write(field, test, value):
        press(page, "Add a condition")
        row = page.get_by_role("group", name="Condition").last
        row.get_by_label("Field").fill(field)
        row.get_by_label("Test").select_option(label=test)
        row.get_by_label("Value").fill(value)
        page.keyboard.press("Enter")

    def found(only, **more):
        return names(shop.search(image_id="0", filter=json.dumps(only), limit=PAGE_SIZE, **more))

    colours, price = {"colour": {"in": ["red", "blue"]}}, {"price": 4}
    visit(page, shop, image="0")
    page.get_by_text("Filters", exact=True).click()
    write("colour", "is one of", "red, blue")
    expect(shown_names(page)).to_have_text(found(colours))
    write("price", "is", "4")
    expect(page.get_by_role("heading", name="No hits")).to_be_visible()
    page.get_by_label("How conditions combine").select_option(index=1)
    expect(shown_names(page)).to_have_text(found({"or": [colours, price]}))
    page.get_by_label("Group by").fill("colour")
    page.keyboard.press("Enter")
    expect(shown_names(page)).to_have_count(3)
    for _ in range(3):
        page.go_back()
    expect(page.get_by_role("group", name="Condition")).to_have_count(1)
    expect(shown_names(page)).to_have_count(20)


def test_the_fusion_rule_changes_the_hits_and_each_system_shows_its_share(page, expect, shop):
    hits = shop.search(image_id="0", fusion="borda", systems="hsv,keypoints", explain=True, limit=PAGE_SIZE)
    visit(page, shop, image="0")
    page.get_by_text("Ranking", exact=True).click()
    page.get_by_role("combobox", name="Fusion rule").select_option("borda")
    page.get_by_label("lbp", exact=True).uncheck()
    expect(shown_names(page)).to_have_text(names(hits))
    page.locator(".card a").nth(1).click()
    own = hits[1]["explain"]["hsv"]
    cells = [f"{own['share']:.0%}", f"{own['score']:.3f}", str(own["rank"])]
    expect(page.get_by_role("row", name="hsv").get_by_role("cell")).to_have_text(cells)


def test_thumbs_steer_the_search_and_can_be_cleared(page, expect, shop):
    query = saved(scene(500))
    plain = shop.search(query, limit=PAGE_SIZE)
    liked, disliked = plain[12], plain[0]
    steered = shop.search(query, positive=liked["id"], negative=disliked["id"], limit=PAGE_SIZE)
    visit(page, shop)
    choose(page, "query.jpg", query)
    like = page.locator(f"[data-vote='positive {liked['id']}']")
    like.click()
    expect(like).to_have_attribute("aria-pressed", "true")
    expect(like).to_be_focused()
    page.locator(f"[data-vote='negative {disliked['id']}']").click()
    expect(shown_names(page)).to_have_text(names(steered))
    press(page, "Clear 2 votes")
    expect(shown_names(page)).to_have_text(names(plain))
    assert names(steered) != names(plain)


def test_words_are_offered_where_the_collection_takes_them_and_errors_show_their_detail(page, expect, shop):
    refusal = shop.ask(text="a red cup").json()["detail"]
    visit(page, shop, image="0")
    expect(shown_names(page)).to_have_count(PAGE_SIZE)
    expect(page.get_by_role("searchbox")).to_have_count(0)
    # A model is too large for this test, and the refusal shows as well as hits that the words arrived.
    listing = {"collections": [shop.summary() | {"text": True}]}
    page.route("**/collections", lambda route: route.fulfill(json=listing))
    page.reload()
    page.get_by_role("searchbox").fill("a red cup")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(refusal)


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "TIFF"])
def test_a_box_is_in_pixels_of_the_upright_original_in_any_format(page, expect, shop, kind):
    import pillow_heif

    pillow_heif.register_heif_opener()
    exif = Image.Exif()
    exif[0x0112] = 6
    visit(page, shop)
    choose(page, "query", saved(scene(7).resize((1800, 200)), kind, exif=exif.tobytes()))
    drag(page, (-0.2, -0.01), (1.2, 1.01))
    expect(page).to_have_url(re.compile("box=0,0,200,1800"))


def test_any_page_of_a_tiff_can_be_the_query(page, expect, shop):
    visit(page, shop)
    choose(page, "scan.tif", saved(scene(8), "TIFF", save_all=True, append_images=[scene(9)]))
    expect(shown_names(page).first).to_have_text("8.jpg")
    page.get_by_role("spinbutton", name="Page").fill("2")
    page.keyboard.press("Enter")
    expect(shown_names(page).first).to_have_text("9.jpg")
    expect(page.get_by_text("of 2")).to_be_visible()
