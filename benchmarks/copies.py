"""Measures copy detection on a running service, and what a watermark on every photo costs.

    python -m benchmarks.copies http://127.0.0.1:8000 DATA_FOLDER [--profile classic]

DATA_FOLDER holds `copies` and `ukb`, each with a `truth.csv` of `file,label,role`. Prints one JSON object:

  copies_found    the share of edited copies whose original `match=copy` returns
  ukb, watermarked, framed    the same photos, plain or all under one watermark or frame. No two are copies:
    map                  mean average precision of the other views of the query's object
    false_copies         the share of all pairs of a query and another photo that are marked as copies
    false_copies_views   that share among other views of the same object, which are the hardest pairs
  watermark_loss  the fall in mAP from `ukb` to `watermarked`
"""

import argparse
import csv
import io
import json
import random
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean

import httpx
from PIL import Image, ImageDraw, ImageFont

Edit = Callable[[Image.Image], Image.Image]
Search = Callable[..., list[str]]

BATCH = 100


def watermarked(photo: Image.Image) -> Image.Image:
    font, middle = ImageFont.load_default(photo.width // 8), (photo.width / 2, photo.height / 2)
    mark = Image.new("RGBA", photo.size)
    ImageDraw.Draw(mark).text(
        middle, "© PhotoStock", "#fffc", font, "mm", stroke_width=2, stroke_fill="#000c"
    )
    photo.paste(mark, mask=mark)
    return photo


def framed(photo: Image.Image) -> Image.Image:
    """In a frame so busy that it takes most of the keypoints."""
    frame = Image.frombytes("RGB", (40, 30), random.Random(0).randbytes(40 * 30 * 3)).resize((800, 600))
    frame.paste(photo.resize((600, 450)), (100, 75))
    return frame


def jpeg(path: Path, edit: Edit | None, quality: int) -> bytes:
    photo, data = Image.open(path).convert("RGB"), io.BytesIO()
    (edit(photo) if edit else photo).save(data, "JPEG", quality=quality)
    return data.getvalue()


def truth(folder: Path) -> list[tuple[Path, str, str]]:
    with (folder / "truth.csv").open(newline="") as table:
        return [(folder / row["file"], row["label"], row["role"]) for row in csv.DictReader(table)]


@contextmanager
def indexed(http: httpx.Client, profile: str | None, files: dict[str, bytes]) -> Iterator[Search]:
    """A collection of these files, as a function from a picture and search fields to the hits' names."""
    name = f"copies-{uuid.uuid4().hex[:8]}"

    def search(image: bytes, **fields: str) -> list[str]:
        form = {"collection": name, "limit": str(len(files)), **fields}
        reply = http.post("/search", data=form, files={"image": image}).raise_for_status()
        return [hit["name"] for hit in reply.json()["results"]]

    http.post(
        "/collections", json={"name": name} | ({"profile": profile} if profile else {})
    ).raise_for_status()
    try:
        uploads = [("files", file) for file in files.items()]
        for start in range(0, len(uploads), BATCH):
            batch = uploads[start : start + BATCH]
            http.post("/ingest?wait=true", data={"collection": name}, files=batch).raise_for_status()
        while (collection := http.get(f"/collections/{name}").raise_for_status().json())["state"] != "ready":
            time.sleep(0.2)
        if collection["images"] != len(files):
            raise SystemExit(f"{collection['images']} of {len(files)} images were indexed")
        yield search
    finally:
        http.delete(f"/collections/{name}")


def copies_found(index: Callable, folder: Path) -> float:
    rows = truth(folder)
    with index(
        {f"{label}.jpg": path.read_bytes() for path, label, role in rows if role == "index"}
    ) as search:
        edited = [(path, label) for path, label, role in rows if role == "query"]
        return mean(f"{label}.jpg" in search(path.read_bytes(), match="copy") for path, label in edited)


def views(index: Callable, folder: Path, edit: Edit | None, queries: int) -> dict[str, float]:
    rows = truth(folder)
    precisions, marked, marked_views, all_views = [], 0, 0, 0
    with index({path.name: jpeg(path, edit, 90) for path, _, _ in rows}) as search:
        for path, label, _ in random.Random(0).sample(rows, min(queries, len(rows))):
            image, others = (
                jpeg(path, edit, 95),
                {row[0].name for row in rows if row[1] == label} - {path.name},
            )
            hits = [name for name in search(image) if name != path.name]
            ranks = [rank for rank, name in enumerate(hits, 1) if name in others]
            precisions.append(sum(found / rank for found, rank in enumerate(ranks, 1)) / len(others))
            copies = set(search(image, match="copy")) - {path.name}
            marked += len(copies)
            marked_views += len(copies & others)
            all_views += len(others)
    return {
        "map": round(mean(precisions), 4),
        "false_copies": marked / (len(precisions) * (len(rows) - 1)),
        "false_copies_views": marked_views / all_views,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("data", type=Path)
    parser.add_argument("--profile", help="the collections' profile (default: the service's)")
    parser.add_argument("--queries", type=int, default=100, help="a seeded sample of ukb, for each version")
    args = parser.parse_args()
    with httpx.Client(base_url=args.url, timeout=3600, trust_env=False) as http:
        index = partial(indexed, http, args.profile)
        found = copies_found(index, args.data / "copies")
        edits = {"ukb": None, "watermarked": watermarked, "framed": framed}
        sets = {name: views(index, args.data / "ukb", edit, args.queries) for name, edit in edits.items()}
    loss = round(sets["ukb"]["map"] - sets["watermarked"]["map"], 4)
    print(json.dumps({"copies_found": round(found, 4), **sets, "watermark_loss": loss}))


if __name__ == "__main__":
    main()
