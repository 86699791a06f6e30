import re

from tests.pictures import saved, scene
from tests.web.browsing import choose, drag, point, press, route_of, visit


def test_the_mouse_draws_moves_and_stretches_a_box_and_back_undoes_each(page, expect, shop):
    visit(page, shop, image="0")
    drag(page, (0.5, 0.5), (0.25, 0.25))
    expect(page).to_have_url(re.compile("box=40,30,40,30"))
    drag(page, (0.4, 0.4), (1.3, 0.5))
    expect(page).to_have_url(re.compile("box=120,42,40,30"))
    drag(page, (0.75, 0.6), (0.5, 0.8))
    expect(page).to_have_url(re.compile("box=80,42,80,54"))
    page.go_back()
    expect(page.locator(".toolbar output")).to_contain_text("30 at 120, 42")
    press(page, "Remove the box")
    expect(page).not_to_have_url(re.compile("box="))


def test_the_keys_draw_move_resize_and_remove_a_box(page, expect, shop):
    visit(page, shop, image="holder")
    page.get_by_role("application").press("Enter")
    expect(page).to_have_url(re.compile("box=160,120,320,240"))
    page.keyboard.press("ArrowLeft")
    expect(page).not_to_have_url(re.compile("box=160,"))
    page.keyboard.press("Shift+ArrowDown")
    expect(page).not_to_have_url(re.compile(",320,240"))
    x, y, width, height = map(int, route_of(page)["box"].split(","))
    assert (y, width) == (120, 320)
    assert 160 - x == height - 240 > 0
    page.keyboard.press("Delete")
    expect(page).not_to_have_url(re.compile("box="))


def test_zooming_holds_the_point_under_the_mouse_and_fetches_the_originals_detail(page, expect, shop):
    visit(page, shop)
    choose(page, "scan.bmp", saved(scene(1).resize((2400, 1800)), "BMP"))
    sheet = page.locator(".sheet")
    sheet.hover()
    held = [round(each) for each in point(sheet, 0.25, 0.75)]
    page.mouse.move(*held)
    page.mouse.wheel(0, -800)
    expect(page.locator(".sheet img")).to_have_count(2)
    assert all(abs(now - then) < 8 for now, then in zip(point(sheet, 0.25, 0.75), held, strict=True))
    press(page, "Pan instead of drawing")
    page.mouse.move(*held)
    page.mouse.down()
    page.mouse.move(held[0] + 100, held[1])
    page.mouse.up()
    assert abs(point(sheet, 0.25, 0.75)[0] - held[0] - 100) < 8
    assert "box" not in route_of(page)


def test_on_a_phone_one_finger_draws_and_two_zoom(phone, expect, shop):
    def swipe(*fingers):
        steps = [[point(sheet, *finger[step]) for finger in fingers] for step in (0, 1)]
        for kind, places in zip(("touchStart", "touchMove", "touchEnd"), [*steps, []], strict=True):
            touches = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(places)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    visit(phone, shop, image="0")
    sheet, screen = phone.locator(".sheet"), phone.context.new_cdp_session(phone)
    expect(sheet).to_be_visible()
    swipe([(0.25, 0.25), (0.75, 0.5)])
    expect(phone).to_have_url(re.compile("box=40,30,80,30"))
    width = sheet.bounding_box()["width"]
    swipe([(0.4, 0.8), (0.2, 0.8)], [(0.6, 0.8), (0.8, 0.8)])
    assert round(sheet.bounding_box()["width"] / width) == 3
    assert route_of(phone)["box"] == "40,30,80,30"


def test_no_view_is_wider_than_a_phone(phone, expect, shop):
    ready = {
        "search": ".card",
        "images": ".note",
        "upload": ".job",
        "duplicates": ".empty",
        "collections": ".cover",
    }
    for view, selector in ready.items():
        visit(phone, shop, view, image="0", field="colour", test="is", value="red")
        expect(phone.locator(selector).first).to_be_visible()
        assert phone.evaluate("document.documentElement.scrollWidth") == 360, view
