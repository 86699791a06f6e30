"""Chromium, and what a person does with it."""

import shutil
from contextlib import contextmanager
from urllib.parse import parse_qs, urlencode

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium_path(), args=FLAGS) as browser,
    ):
        yield browser


def visit(page, collection, view="search", **route):
    page.goto(f"{collection.site.url}/#/{view}?{urlencode({'collection': collection.name, **route})}")


def route_of(page):
    return {name: values[0] for name, values in parse_qs(page.url.partition("?")[2]).items()}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def choose(page, name, data):
    page.locator("input[type=file]").first.set_input_files({"name": name, "mimeType": "", "buffer": data})


def shown_names(page):
    return page.locator(".card .name")


def point(sheet, across, down):
    """On the screen, at these shares of the picture's width and height."""
    area = sheet.bounding_box()
    return area["x"] + across * area["width"], area["y"] + down * area["height"]


def drag(page, start, end):
    sheet = page.locator(".sheet:visible").last
    sheet.hover(position={"x": 1, "y": 1}, force=True, trial=True)
    start, end = point(sheet, *start), point(sheet, *end)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()
