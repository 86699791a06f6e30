"""Where a request comes from. Without a key, only this machine's programs and the service's page get in."""

from fastapi import Request

from regionseek.errors import Problem
from regionseek.settings import Settings, is_loopback

FORWARDING = ("forwarded", "x-forwarded-", "x-real-ip", "via")


class Forbidden(Problem):
    code = "forbidden"


class ForeignOrigin(Forbidden):
    code = "foreign_origin"


def is_from_afar(request: Request) -> bool:
    forwarded = any(name.startswith(FORWARDING) for name in request.headers)
    return forwarded or not (request.client and is_loopback(request.client.host))


def check_host(request: Request, settings: Settings) -> None:
    """A page elsewhere can have its name resolve to this machine, but it still sends that name."""
    host = request.headers.get("host", "").lower()
    name = host[1 : host.find("]")] if host.startswith("[") else host.partition(":")[0]
    if not (is_loopback(name) or name in map(str.lower, settings.hosts)):
        raise ForeignOrigin(f"This service is not called {name[:80]!r}. REGIONSEEK_HOSTS lists its names.")


def check_origin(request: Request, settings: Settings) -> None:
    """A browser sends a page's forms and loads its pictures from anywhere, but says that it does."""
    origin = request.headers.get("origin")
    if origin is None:
        allowed = request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    else:
        allowed = origin in (f"http://{request.headers['host']}", *settings.cors_origins)
    if not allowed:
        raise ForeignOrigin("A web page elsewhere sent this request. REGIONSEEK_CORS_ORIGINS can allow it.")
