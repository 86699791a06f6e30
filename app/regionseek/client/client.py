"""Where a program starts."""

import os
import ssl
from typing import Self

import httpx

from regionseek.client.collection import Collection
from regionseek.client.connection import Connection
from regionseek.client.jobs import Jobs
from regionseek.client.pictures import Picture, file_of
from regionseek.client.queries import AnyBox, spelt
from regionseek.client.replies import Comparison, Summary
from regionseek.errors import Invalid, Unavailable

DEFAULT_URL = "http://127.0.0.1:8000"
CONNECT_SECONDS = 5
# HTTP_PROXY would otherwise get the key and the pictures that are meant for this machine.
UNPROXIED = ("all://127.0.0.1", "all://localhost", "all://[::1]")


class Client:
    """`url` and `key` default to REGIONSEEK_URL and REGIONSEEK_KEY. Threads may share one client.

    `timeout` is the longest silence of the service, in seconds.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        key: str | None = None,
        timeout: float | None = 120,
        retries: int = 3,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        key = (key or os.environ.get("REGIONSEEK_KEY", "")).strip()
        if not (key.isascii() and key.isprintable()):
            raise Invalid("The key holds characters that no key has. Copy it again.")
        address = _checked(url or os.environ.get("REGIONSEEK_URL") or DEFAULT_URL)
        http = httpx.Client(
            base_url=address,
            # To load the trusted certificates takes longer than a search, so plain HTTP trusts none.
            verify=address.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=httpx.Timeout(timeout, connect=min(timeout or CONNECT_SECONDS, CONNECT_SECONDS)),
            mounts=dict.fromkeys(UNPROXIED),
            transport=transport,
        )
        self.connection = Connection(http, retries)
        self.jobs = Jobs(self.connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.http.close()

    def collection(self, name: str = "default") -> Collection:
        """Makes no request. The first ingest creates a missing collection."""
        return Collection(self.connection, name)

    def collections(self) -> list[Summary]:
        return [Summary(**each) for each in self.connection.call("GET", "/collections")["collections"]]

    def compare(self, image: Picture, other: Picture, *, box: AnyBox | None = None) -> Comparison:
        """Whether `other` is a copy of `image`, or shows its box, and where."""
        form = {"image": file_of(image), "other": file_of(other), "box": spelt(box)}
        return Comparison(**self.connection.call("POST", "/compare", form=form, repeatable=True))

    def preview(
        self, image: Picture, *, box: AnyBox | None = None, page: int | None = None, size: int | None = None
    ) -> bytes:
        """Any picture, or a box of it, as an upright JPEG."""
        form = {"image": file_of(image), "box": spelt(box), "page": page, "size": size}
        return self.connection.send("POST", "/preview", form=form, repeatable=True).content

    def metrics(self) -> str:
        """In Prometheus's text format."""
        return self.connection.send("GET", "/metrics").text

    def is_alive(self) -> bool:
        return self._answers("/health")

    def is_ready(self) -> bool:
        return self._answers("/ready")

    def _answers(self, probe: str) -> bool:
        try:
            Connection(self.connection.http, retries=0).call("GET", probe)
        except Unavailable:
            return False
        return True


def _checked(url: str) -> httpx.URL:
    try:
        if (parsed := httpx.URL(url)).scheme in ("http", "https") and parsed.host:
            return parsed
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise Invalid(f"The service's URL starts with http:// or https://, as {DEFAULT_URL} does.")
