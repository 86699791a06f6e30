"""Requests to one service: its address, its key, and when to try again."""

import random
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import quote

import httpx

from regionseek.client.errors import ServerFault, Unreachable, address, foreign, problem_in
from regionseek.client.multipart import Multipart
from regionseek.errors import Invalid

FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 60
# The request was not acted on.
REFUSED = (429, 503)
UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
# It may have been.
LOST = (502, 504)
CUT = (httpx.NetworkError, httpx.RemoteProtocolError)


@dataclass(frozen=True)
class Connection:
    http: httpx.Client
    retries: int

    def call(self, method: str, path: str, **request: Any) -> Any:
        """The reply's JSON."""
        reply = self.send(method, path, **request)
        try:
            return reply.json()
        except ValueError:
            raise ServerFault(foreign(reply)) from None

    def pages(self, path: str, entries: str, **query: Any) -> Iterator[Any]:
        while True:
            page = self.call("GET", path, query=query)
            yield from page[entries]
            if page["next"] is None:
                return
            query["after"] = page["next"]

    def send(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, Any] | None = None,
        json: Mapping[str, Any] | None = None,
        form: Mapping[str, Any] | None = None,
        repeatable: bool = False,
    ) -> httpx.Response:
        """Fields that are None are left out. A call is `repeatable` if to make it twice does no harm."""
        body = None if form is None else Multipart(given(form))
        repeatable = repeatable or method == "GET"
        for attempt in range(self.retries + 1):
            pause = min(FIRST_PAUSE_SECONDS * 2**attempt, LONGEST_PAUSE_SECONDS) * random.uniform(0.5, 1)
            try:
                reply = self.http.request(
                    method,
                    path,
                    params=query and given(query),
                    json=json and given(json),
                    content=body,
                    headers=body.headers if body else None,
                )
            except UnicodeError as error:
                raise Invalid(f"This is not valid text: {error}.") from None
            except httpx.RequestError as error:
                if attempt == self.retries or not isinstance(error, UNSENT + CUT * repeatable):
                    raise self._unreachable(error) from error
            else:
                if reply.is_success:
                    return reply
                pause = _asked_pause(reply) or pause
                passing = reply.status_code in REFUSED + LOST * repeatable
                if attempt == self.retries or not passing or pause > LONGEST_PAUSE_SECONDS:
                    raise problem_in(reply)
            time.sleep(pause)
        raise ValueError("retries cannot be negative.")

    def _unreachable(self, error: httpx.RequestError) -> Unreachable:
        advice = "Is `regionseek serve` running there?" if isinstance(error, UNSENT) else "Try again."
        return Unreachable(f"No answer from {address(self.http.base_url)} ({error}). {advice}")


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def segment(name: str) -> str:
    """A name as one part of a path. Deleting the image `..` must not delete its collection."""
    if name in ("", ".", "..") or "/" in name:
        raise Invalid(f"A name or an id has no slash, and is more than dots, unlike {name[:80]!r}.")
    return quote(name, safe="", errors="surrogateescape")


def _asked_pause(reply: httpx.Response) -> float | None:
    """`Retry-After` is a number of seconds, or a date."""
    asked = reply.headers.get("retry-after", "")
    if asked.isdecimal():
        return float(asked)
    date = parsedate_tz(asked)
    return date and max(mktime_tz(date) - time.time(), 0)
