"""Who may call what."""

import math
import time
from dataclasses import dataclass, field
from typing import get_args

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from regionseek.api import origins
from regionseek.api.origins import Forbidden
from regionseek.errors import Overloaded, Problem
from regionseek.services import progress
from regionseek.services.keys import Keyring
from regionseek.services.progress import UnknownJob
from regionseek.services.service import Service
from regionseek.storage.keys import Key, Role

ROLES = get_args(Role)
# By route name. A route that is not here takes an admin key.
NEEDS: dict[str, Role] = {
    **dict.fromkeys(("search_images", "search_batch", "compare_pictures", "classify_picture"), "search"),
    **dict.fromkeys(("list_collections", "get_collection", "list_images", "get_image"), "search"),
    **dict.fromkeys(("get_file", "get_thumbnail", "get_preview", "get_regions", "preview_upload"), "search"),
    **dict.fromkeys(("get_metrics",), "search"),
    **dict.fromkeys(("ingest_files", "put_image", "patch_image", "delete_image", "delete_images"), "write"),
    **dict.fromkeys(("list_jobs", "get_job", "list_items", "cancel_job", "retry_job"), "write"),
    **dict.fromkeys(("find_duplicates", "get_duplicates", "export_duplicates"), "write"),
}


class Unauthorized(Problem):
    code = "unauthorized"


class RateLimited(Overloaded):
    code = "rate_limited"

    def __init__(self, key: Key, seconds: float) -> None:
        super().__init__(f"This key may make {key.rate:,} requests a minute.")
        self.retry_seconds = math.ceil(seconds)


@dataclass(frozen=True)
class Caller:
    role: Role = "admin"
    collections: list[str] | None = None
    """None for all."""

    def sees(self, collection: str) -> bool:
        return self.collections is None or collection in self.collections

    def require_role(self, role: Role) -> None:
        if ROLES.index(self.role) < ROLES.index(role):
            raise Forbidden(f"This takes a key with the role {role}, and yours has {self.role}.")

    def require_collection(self, collection: str) -> None:
        if not self.sees(collection):
            raise Forbidden(f"This key is only for these collections: {', '.join(self.collections or [])}.")

    def require_everything(self) -> None:
        if self.collections is not None:
            raise Forbidden("This takes a key for all collections.")


@dataclass
class Gate:
    service: Service
    keyring: Keyring
    _buckets: dict[str, tuple[float, float]] = field(default_factory=dict)
    """By key: the requests that it had left, and when."""

    async def admit(self, request: Request) -> Caller:
        caller = await self._identify(request)
        caller.require_role(NEEDS.get(request.scope["route"].name, "admin"))
        if "name" in request.path_params:
            caller.require_collection(request.path_params["name"])
        if caller.collections is not None and (job_id := request.path_params.get("job_id")):
            job = await run_in_threadpool(progress.job, self.service, job_id)
            if not caller.sees(job.collection):
                raise UnknownJob.of(job_id)
        return caller

    async def _identify(self, request: Request) -> Caller:
        settings = self.service.settings
        if self.keyring.is_stale:
            await run_in_threadpool(self.keyring.refresh)
        if not (self.keyring or settings.is_exposed or origins.is_from_afar(request)):
            origins.check_host(request, settings)
            origins.check_origin(request, settings)
            return Caller()
        if settings.hosts:
            origins.check_host(request, settings)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if not (key := scheme.lower() == "bearer" and self.keyring.find(token.strip())):
            cause = (
                "This key is unknown or revoked" if token else "Send a key, as `Authorization: Bearer KEY`"
            )
            raise Unauthorized(f"{cause}. `regionseek keys create` makes one.")
        self._count(key)
        return Caller(key.role, key.collections)

    def _count(self, key: Key) -> None:
        """A token bucket that holds a minute's requests."""
        now = time.monotonic()
        left, then = self._buckets.get(key.id, (key.rate, now))
        left = min(left + (now - then) * key.rate / 60, key.rate)
        if left < 1:
            raise RateLimited(key, (1 - left) * 60 / key.rate)
        self._buckets[key.id] = left - 1, now


def caller_of(request: Request) -> Caller:
    return request.state.caller
