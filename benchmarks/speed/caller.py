"""One collection through plain HTTP, in as few routes as a peer must speak."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from regionseek.services.evaluation.examples import Example

BATCH = 100
POLL_SECONDS = 0.05


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def unseen(path: Path) -> bytes:
    """The same picture as other bytes, so that nothing stored by content can spare any work."""
    return path.read_bytes() + secrets.token_bytes(8)


@dataclass(frozen=True)
class Caller:
    http: httpx.Client
    name: str = field(default_factory=lambda: f"speed-{secrets.token_hex(4)}")

    def call(self, method: str, path: str, **request: object) -> httpx.Response:
        return self.http.request(method, path, **request).raise_for_status()

    def create(self, profile: str) -> None:
        self.call("POST", "/collections", json={"name": self.name, "profile": profile})

    def ingest(self, photos: Sequence[Path]) -> None:
        """Until the collection is ready, so refits count."""
        for start in range(0, len(photos), BATCH):
            files = [("files", (path.name, unseen(path))) for path in photos[start : start + BATCH]]
            wait = {"wait": start + BATCH >= len(photos)}
            self.call("POST", "/ingest", params=wait, data={"collection": self.name}, files=files)
        self.settle()

    def refit(self) -> None:
        self.call("POST", f"/collections/{self.name}/refit")
        self.settle()

    def settle(self) -> None:
        while self.call("GET", f"/collections/{self.name}").json()["state"] != "ready":
            time.sleep(POLL_SECONDS)

    def search(self, files: dict | None = None, **fields: str) -> list[dict]:
        data = {"collection": self.name, "limit": 20, **fields}
        return self.call("POST", "/search", data=data, files=files).json()["results"]

    def upload(self, query: Example) -> list[dict]:
        return self.search({"image": unseen(query.path)}, **({"box": str(query.box)} if query.box else {}))
