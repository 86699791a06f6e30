"""A search's hits as one HTML file, which holds its pictures and needs no service."""

import base64
import html
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from regionseek.cli.output import plain, titled
from regionseek.client import Client, Hit

QUERY_SIDE = 256
HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
  :root { color-scheme: light dark; font: 14px/1.4 system-ui; }
  body { margin: 2rem; }
  main { display: grid; grid-template-columns: repeat(auto-fill, 256px); gap: 1.5rem; margin-top: 2rem; }
  figure { margin: 0; overflow-wrap: anywhere; }
  img { display: block; }
  small { display: block; opacity: .7; }
  .picture { position: relative; width: fit-content; }
  .box { position: absolute; box-sizing: border-box; border: 2px solid #fd0; outline: 1px solid #000; }
</style>
"""


@dataclass(frozen=True)
class Query:
    file: Path | None
    image_id: str | None
    text: str | None
    box: str | None
    page: int | None


def contact_sheet(client: Client, collection: str, query: Query, hits: Sequence[Hit], offset: int) -> str:
    images, asked = client.collection(collection).images, ""
    if query.file:
        asked = _image(client.preview(query.file, box=query.box, page=query.page, size=QUERY_SIDE))
    elif query.image_id:
        asked = _image(images.preview(query.image_id, box=query.box, size=QUERY_SIDE))
    parts = query.file.name if query.file else query.image_id, query.box, query.text
    title = _text(f"{' · '.join(filter(None, parts))} in {collection}")
    figures = [_figure(rank, hit, images.thumbnail(hit.id)) for rank, hit in enumerate(hits, offset + 1)]
    return "\n".join(
        [f"{HEAD}<title>{title}</title>", f"<h1>{title}</h1>", asked, "<main>", *figures, "</main>"]
    )


def _figure(rank: int, hit: Hit, thumbnail: bytes) -> str:
    outline = ""
    if box := hit.box:
        place = f"left:{box.x / hit.width:.2%};top:{box.y / hit.height:.2%}"
        size = f"width:{box.width / hit.width:.2%};height:{box.height / hit.height:.2%}"
        outline = f'<div class="box" style="{place};{size}"></div>'
    facts = [f"confidence {hit.confidence:.2f}{', a copy' * hit.is_copy}", hit.id]
    facts += [f"{name}: {plain(value)}" for name, value in hit.metadata.items()]
    return (
        f'<figure><div class="picture">{_image(thumbnail)}{outline}</div>'
        f"<figcaption>{rank}. <bdi>{_text(titled(hit))}</bdi>"
        f"{''.join(f'<small>{_text(fact)}</small>' for fact in facts)}</figcaption></figure>"
    )


def _image(jpeg: bytes) -> str:
    return f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'


def _text(value: object) -> str:
    return html.escape(plain(value))
