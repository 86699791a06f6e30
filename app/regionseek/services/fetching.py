"""Downloading a picture from a caller's URL, without letting the caller reach the service's own network."""

import ipaddress
import socket
import threading
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

import httpx

from regionseek.errors import Invalid
from regionseek.settings import Settings

MAX_REDIRECTS = 5
# IPv6 addresses that stand for the IPv4 address in their last 32 bits: mapped, compatible and NAT64.
EMBEDDING = (IPv6Network("::ffff:0:0/96"), IPv6Network("::/96"), IPv6Network("64:ff9b::/96"))


class BadUrl(Invalid):
    code = "bad_url"


class DownloadFailed(Invalid):
    code = "download_failed"


def checked(url: str | httpx.URL) -> httpx.URL:
    try:
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and 0 < (parsed.port or 80) < 2**16:
            return parsed
    except (httpx.InvalidURL, ValueError):
        pass
    raise BadUrl("A URL starts with http:// or https://, and names a host.")


def is_allowed(address: IPv4Address | IPv6Address, networks: Iterable[IPv4Network | IPv6Network]) -> bool:
    if any(address in network for network in networks):
        return True
    if isinstance(address, IPv6Address):
        if any(address in network for network in EMBEDDING):
            return is_allowed(IPv4Address(address.packed[-4:]), networks)
        if address.sixtofour or address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast


def download(settings: Settings, url: str) -> bytes:
    with Deadline(settings.url_seconds) as deadline:
        try:
            return _followed(settings, checked(url), deadline)
        except (httpx.HTTPError, OSError, UnicodeError) as error:
            cause = (
                deadline.cause if deadline.passed or isinstance(error, httpx.TimeoutException) else str(error)
            )
            raise DownloadFailed(f"The download failed: {cause[:200]!a}.") from None


class Deadline(ExitStack):
    """Timeouts apply to each read, so a server that drips bytes is stopped only by shutting its socket."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.cause = f"it took over {seconds:g} s (REGIONSEEK_URL_SECONDS)"
        self.passed = False
        self._sockets: list[socket.socket] = []
        timer = threading.Timer(seconds, self._pass)
        timer.daemon = True
        timer.start()
        self.callback(timer.cancel)

    def trace(self, event: str, info: dict) -> None:
        if event == "connection.connect_tcp.complete":
            self._sockets.append(self.enter_context(info["return_value"].get_extra_info("socket").dup()))
        self.check()

    def check(self) -> None:
        if self.passed:
            raise TimeoutError

    def _pass(self) -> None:
        self.passed = True
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


def _followed(settings: Settings, url: httpx.URL, deadline: Deadline) -> bytes:
    for _ in range(MAX_REDIRECTS + 1):
        with httpx.Client(timeout=settings.url_seconds, trust_env=False) as client:
            response = _get(settings, client, url, deadline)
            if not response.has_redirect_location:
                data = _body(settings, response)
                deadline.check()
                return data
        try:
            url = checked(url.join(response.headers["location"]))
        except (httpx.InvalidURL, ValueError):
            raise BadUrl("The server redirects to something that is not a URL.") from None
    raise DownloadFailed(f"The URL redirects more than {MAX_REDIRECTS} times.")


def _get(settings: Settings, client: httpx.Client, url: httpx.URL, deadline: Deadline) -> httpx.Response:
    """Connects to the very address that was checked, so that a name cannot resolve otherwise in between."""
    host = url.raw_host.decode()
    found = dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
    allowed = [each for each in found if is_allowed(ipaddress.ip_address(each), settings.url_networks)]
    if not allowed:
        raise BadUrl(f"{host} is not a public address. REGIONSEEK_URL_NETWORKS can allow its network.")
    headers = {"Host": url.netloc.decode(), "User-Agent": "regionseek", "Accept-Encoding": "identity"}
    extensions = {"sni_hostname": host, "trace": deadline.trace}

    def send(address: str) -> httpx.Response:
        request = client.build_request(
            "GET", url.copy_with(host=address), headers=headers, extensions=extensions
        )
        return client.send(request, stream=True)

    for address in allowed[:-1]:
        with suppress(httpx.ConnectError):
            return send(address)
    return send(allowed[-1])


def _body(settings: Settings, response: httpx.Response) -> bytes:
    if response.status_code != httpx.codes.OK:
        raise DownloadFailed(f"The server answered with status {response.status_code}.")
    # Each layer may grow a thousandfold before its size is seen.
    if "," in response.headers.get("content-encoding", ""):
        raise DownloadFailed("The server compressed its answer more than once.")
    declared, data = int(response.headers.get("content-length", 0)), bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        settings.enforce("max_file_bytes", max(declared, len(data)), "The download's size in bytes")
    return bytes(data)
