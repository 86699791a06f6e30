"""Input past each default limit, and ordinary input at ten times its usual size, on a real server.

python -m benchmarks.limits [--files 10000]

No process may allocate over 2 GB, and all together are watched to stay under that too. The verdicts go by the
server's processor time, which other work on the machine does not inflate.
"""

import argparse
import copy
import gzip
import http.client
import io
import json
import resource
import tarfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from PIL import Image

from benchmarks.processes import core_seconds, megabytes, peak_memory
from regionseek.settings import GIB, MIB, Settings
from tests.harness import Collection, Server, ok
from tests.pictures import jpeg, jpegs, saved, scene, zipped

CAP = 2 * GIB
MOST_SECONDS = 1
MOST_GROWTH = 15
"""Of time, for ten times the input."""

Attempt = Callable[[], httpx.Response]


@dataclass
class Cost:
    seconds: float = 0
    core_seconds: float = 0
    megabytes: float = 0
    """The peak, of all the server's processes together."""


@contextmanager
def measured(server: Server, name: str) -> Iterator[Cost]:
    cost, started, spent = Cost(), time.monotonic(), core_seconds(server)
    with peak_memory(server, megabytes, every=0.1) as peak:
        yield cost
        cost.seconds, cost.core_seconds = time.monotonic() - started, core_seconds(server) - spent
        cost.megabytes = peak()
    print(f"{name:44} {cost.seconds:7.2f} s {cost.core_seconds:7.2f} core-s {cost.megabytes:5.0f} MB")
    assert cost.megabytes < CAP / MIB


def announced(server: Server, path: str, kind: str, size: int) -> httpx.Response:
    """The reply to a request's headers, before any of its body."""
    with closing(http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)) as connection:
        connection.request("POST", path, headers={"Content-Type": kind, "Content-Length": str(size)})
        reply = connection.getresponse()
        return httpx.Response(reply.status, content=reply.read())


def directory_of(entries: int, content: bytes) -> bytes:
    """A zip that lists one packed file many times."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.jpg", content)
        archive.filelist += [copy.copy(archive.filelist[0]) for _ in range(entries - 1)]
    return data.getvalue()


def book(pages: int) -> bytes:
    """A TIFF that lists one page many times. Pillow takes quadratic time to write so many."""
    data = bytearray(saved(Image.new("L", (1, 1)), "TIFF"))
    link = 10 + 12 * int.from_bytes(data[8:10], "little")
    directory = data[8:link]
    for _ in range(pages - 1):
        data[link : link + 4] = len(data).to_bytes(4, "little")
        data += directory + bytes(4)
        link = len(data) - 4
    return bytes(data)


def nested(name: str, depth: int) -> str:
    return f'{{"b": 1, "{name}": ' * depth + '{"a": 1}' + "}" * depth


def excesses(collection: Collection) -> Iterator[tuple[str, str, Attempt]]:
    """What is sent, what the refusal must say, and how to send it."""
    limits, server, one = Settings(), collection.site, jpegs([1])
    announce, form = partial(announced, server), "multipart/form-data; boundary=x"
    ask = partial(collection.ask, jpeg(1))
    bomb = saved(Image.new("1", (20_000, 20_000)), "PNG")
    yield "400 megapixels, as a query", f"{limits.max_pixels:,}", partial(collection.ask, bomb)
    yield "400 megapixels, as an image", f"{limits.max_pixels:,}", partial(collection.put, "a", bomb)
    yield "5,001 pages", "MAX_PAGES", partial(collection.put, "a", book(limits.max_pages + 1))
    yield "a query of 600 MiB", "MAX_FILE_BYTES", partial(announce, "/search", form, 600 * MIB)
    yield "an upload of 65 GiB", "MAX_UPLOAD_BYTES", partial(announce, "/ingest", form, 65 * GIB)
    yield "65 MiB of JSON", "MAX_FIELD_BYTES", partial(announce, "/search", "application/json", 65 * MIB)
    chunks = {"content": (b" " * MIB for _ in range(65)), "headers": {"Content-Type": "application/json"}}
    yield (
        "the same, with no length announced",
        "MAX_FIELD_BYTES",
        partial(server.http.post, "/search", **chunks),
    )
    many, vast = directory_of(limits.max_files + 1, b"?"), directory_of(1025, bytes(64 * MIB))
    yield "a zip of 200,001 files", "MAX_FILES", partial(collection.post, {"a.zip": many})
    tar = tarfile.TarInfo("a.jpg").tobuf() * (limits.max_files + 1) + bytes(1024)
    yield "a tar of 200,001 files", "MAX_FILES", partial(collection.post, {"a.tar": tar})
    yield "the same, gzipped", "MAX_FILES", partial(collection.post, {"a.tgz": gzip.compress(tar)})
    part = b'--x\r\nContent-Disposition: form-data; name="files"; filename="a.jpg"\r\n\r\n\r\n'
    body = {"content": part * (limits.max_files + 1) + b"--x--\r\n", "headers": {"Content-Type": form}}
    yield "200,001 separate files", "MAX_FILES", partial(server.http.post, "/ingest", **body)
    yield "a zip that unpacks to over 64 GiB", "MAX_UPLOAD_BYTES", partial(collection.post, {"a.zip": vast})
    inner = partial(collection.send, {"a.zip": zipped({"b.zip": vast})})
    yield "a zip in a zip", "inside an archive", lambda: server.http.get(f"/jobs/{inner()}/items")
    yield "1 MiB of metadata", "65,536", partial(collection.post, one, metadata=json.dumps({"a": "x" * MIB}))
    yield "metadata 17 deep", "16 deep", partial(collection.post, one, metadata=nested("a", 17))
    yield "a filter 17 deep", "16 deep", partial(ask, filter=nested("not", 17))
    yield "a filter 100,000 deep", "recursion limit", partial(ask, filter=nested("not", 100_000))
    yield (
        "a filter of 201 fields",
        "200 fields",
        partial(ask, filter=json.dumps(dict.fromkeys(range(201), 1))),
    )
    yield "a filter of 10,001 values", "10,000", partial(ask, filter=json.dumps({"a": {"in": [1] * 10_001}}))
    yield "10,001 hits", "10000", partial(ask, limit=10_001)


def refusals(collection: Collection) -> Iterator[str]:
    """Gives those that were too slow."""
    for name, expected, attempt in excesses(collection):
        with measured(collection.site, name) as cost:
            reply = attempt()
        assert reply.status_code < 500 and expected in reply.text, reply.text
        if cost.core_seconds > MOST_SECONDS:
            yield name


def growth(server: Server, inputs: dict[str, tuple[bytes, int]]) -> Iterator[str]:
    """From the upload until the collection is ready, for two inputs with so many pictures each."""
    costs = []
    for name, (data, pictures) in inputs.items():
        collection = Collection(server)
        with measured(server, name) as cost:
            collection.send({"upload": data})
            while collection.summary()["state"] != "ready":
                time.sleep(0.5)
        assert collection.summary()["images"] == pictures
        costs.append(cost.core_seconds)
    if costs[1] > MOST_GROWTH * costs[0]:
        yield name


def photos() -> dict[str, tuple[bytes, int]]:
    sizes = {"a photo of 12 megapixels": (4000, 3000), "a photo of 120 megapixels": (12_650, 9488)}
    return {name: (saved(scene(size[0], size), quality=90), 1) for name, size in sizes.items()}


def archives(files: int) -> dict[str, tuple[bytes, int]]:
    return {f"a zip of {n:,} files": (zipped(jpegs(range(n, 2 * n))), n) for n in (files // 10, files)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000, help="in the larger zip; 0 leaves the zips out")
    files = parser.parse_args().files
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    with TemporaryDirectory() as folder, Server(Path(folder) / "data", lease_seconds=10) as server:
        collection = Collection(server)
        collection.ingest(jpegs(range(20)))
        with measured(server, "a first search"):
            ok(collection.ask(jpeg(1, quality=60)))
        slow = [
            *refusals(collection),
            *growth(server, photos()),
            *(growth(server, archives(files)) if files else []),
        ]
    assert not slow, f"too slow: {slow}"


if __name__ == "__main__":
    main()
