"""The application on a socket."""

import logging
import socket
from collections.abc import Callable

import uvicorn

from regionseek.api.app import create_app
from regionseek.errors import Conflict
from regionseek.services.service import Service
from regionseek.settings import Settings

DRAIN_SECONDS = 10
# Longer than clients and proxies keep an idle connection, or one is closed just as a request sets out on it.
IDLE_SECONDS = 75

log = logging.getLogger(__name__)


def listening(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        raise Conflict(f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}.") from None


def serve(service: Service, listener: socket.socket, ring: Callable[[], None]) -> None:
    """Returns after SIGTERM or Ctrl-C, once the requests under way are answered."""
    config = uvicorn.Config(
        create_app(service, ring),
        log_config=None,
        access_log=False,
        proxy_headers=False,
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    host, port = listener.getsockname()[:2]
    log.info("Serving %s on http://%s:%d", service.settings.data, f"[{host}]" if ":" in host else host, port)
    uvicorn.Server(config).run([listener])
