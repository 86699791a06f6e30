"""Around every request: its id, its line in the log, its time in the metrics, and the path prefix."""

import logging
import re
import secrets
import time
from urllib.parse import quote

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from regionseek import logs
from regionseek.api import problems
from regionseek.services.service import Service

HEADER = "X-Request-Id"
QUIET = ("health", "ready", "get_metrics")

log = logging.getLogger(__name__)


class Tracing:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        scope["root_path"] = prefix = self._service.settings.path_prefix
        # A proxy may have stripped the prefix, and mounted files are found only with it.
        if not f"{scope['path']}/".startswith(f"{prefix}/"):
            scope["path"] = prefix + scope["path"]
        given, started, status = Headers(scope=scope).get(HEADER, ""), time.perf_counter(), 0
        request_id = given if re.fullmatch(r"[\w.-]{1,64}", given, re.ASCII) else secrets.token_hex(8)
        logs.request_id.set(request_id)

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)[HEADER] = request_id
            await send(message)

        try:
            await self._app(scope, receive, stamped)
        except Exception:
            log.exception("A request failed.")
            if status:
                raise
            detail = f"This is a fault in regionseek. The server's log has the cause, under {request_id}."
            await problems.reply(500, "internal_error", detail)(scope, receive, stamped)
        return self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """Neither headers nor the query, where keys and signatures are."""
        route = getattr(scope.get("route"), "name", "none")
        self._service.metrics.requests.labels(route, status).observe(seconds)
        if route not in QUIET or status >= 400:
            fields = {"route": route, "status": status, "ms": round(1000 * seconds, 1)}
            path = quote(scope["path"][:300], errors="replace")
            log.info("%s %s %d", scope["method"], path, status, extra={"fields": fields})
