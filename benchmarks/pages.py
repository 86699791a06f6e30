"""Generated scans: pages of text, each stamped with one of ten marks and with three of forty rivals.

All fifty marks come from one design and three inks, so neither outline nor colour tells one from the rest.
"""

import csv
import string
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 6000, 8000
MARK = 300
MARKS, RIVALS, RIVALS_A_PAGE = 10, 40, 3
INKS = ((25, 25, 30), (25, 50, 140), (160, 30, 35))
PAPER = (246, 243, 235)
DESIGN = 600
LINE = 130


def design(seed: int) -> Image.Image:
    """A mark's ink, from 0 to 255: a rim, a symmetrical figure and initials."""
    rng, mark = np.random.default_rng([1, seed]), Image.new("L", (DESIGN, DESIGN))
    draw, middle = ImageDraw.Draw(mark), DESIGN / 2
    rim = cv2.ellipse2Poly(
        (300, 300), (290, 290), int(rng.choice([0, 45, 90])), 0, 360, rng.choice([5, 45, 60, 90])
    )
    draw.line([*map(tuple, rim.tolist()), tuple(rim[1].tolist())], 255, int(rng.integers(12, 36)), "curve")
    arms, corners = rng.integers(2, 7), rng.integers(2, 5)
    radii = np.tile(rng.uniform(25, 135, corners), arms)
    turns = np.linspace(0, 2 * np.pi, len(radii), endpoint=False) + rng.uniform(0, 6)
    draw.polygon(list(zip(middle + radii * np.cos(turns), 225 + radii * np.sin(turns), strict=True)), 255)
    initials = "".join(rng.choice(list(string.ascii_uppercase), rng.integers(2, 4)))
    draw.text((middle, 410), initials, 255, ImageFont.load_default(130), "mm", stroke_width=4)
    return mark


def impression(seed: int, rng: np.random.Generator) -> Image.Image:
    """At 0.75 to 1.3 times its size, turned by up to 25 degrees, faded, and up to a fifth rubbed off."""
    side = round(MARK * rng.uniform(0.75, 1.3))
    turned = design(seed).rotate(rng.uniform(-25, 25), Image.Resampling.BILINEAR, expand=True)
    ink = np.asarray(turned.crop(turned.getbbox()).resize((side, side)), np.float32)
    grain = cv2.GaussianBlur(rng.normal(size=ink.shape), (0, 0), 3)
    kept = grain >= np.quantile(grain, rng.uniform(0, 0.2))
    return Image.fromarray((ink * kept * rng.uniform(0.65, 1)).astype(np.uint8))


def page(number: int) -> tuple[Image.Image, tuple[int, ...]]:
    """A page, and the box of its mark, which is `number % MARKS`. Marks fall on the text too."""
    rng, sheet = np.random.default_rng([2, number]), Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(int(rng.integers(60, 85)))
    for top in range(500, HEIGHT - 500, LINE):
        if rng.random() < 0.7:
            words = (
                "".join(rng.choice(list("eeettaaooinnsrhldcumfpgwyb"), rng.integers(2, 10)))
                for _ in range(18)
            )
            draw.text((500, top), " ".join(words), (40, 40, 40), font)
    cells = rng.choice(11 * 15, 1 + RIVALS_A_PAGE, replace=False)
    for seed, cell in zip([*MARKS + rng.choice(RIVALS, RIVALS_A_PAGE), number % MARKS], cells, strict=True):
        ink = impression(seed, rng)
        corner = tuple((100 + 520 * np.array([cell % 11, cell // 11]) + rng.integers(0, 130, 2)).tolist())
        sheet.paste(INKS[seed % len(INKS)], corner, ink)
    return sheet, (*corner, *ink.size)


def write(folder: Path, pages: int) -> None:
    """A labelled set. It asks with a box on each of thirty pages, and with each mark's clean design."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = [("file", "label", "role", "x", "y", "width", "height")]
    for number in range(pages):
        sheet, box = page(number)
        sheet.save(folder / f"page-{number}.jpg", quality=80)
        rows.append(
            (f"page-{number}.jpg", f"mark-{number % MARKS}", "both" if number < 30 else "index", *box)
        )
    for seed in range(MARKS):
        clean = Image.new("RGB", (DESIGN, DESIGN), "white")
        clean.paste(INKS[seed % len(INKS)], mask=design(seed))
        clean.resize((MARK, MARK)).save(folder / f"mark-{seed}.jpg", quality=90)
        rows.append((f"mark-{seed}.jpg", f"mark-{seed}", "query", "", "", "", ""))
    with (folder / "truth.csv").open("w", newline="") as table:
        csv.writer(table).writerows(rows)
