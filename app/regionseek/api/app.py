"""The application: its routes, its errors and its OpenAPI description."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import to_thread
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from regionseek.api import (
    classify,
    collections,
    duplicates,
    images,
    ingest,
    jobs,
    page,
    pictures,
    probes,
    problems,
    search,
    tracing,
    tuning,
)
from regionseek.api.access import Gate
from regionseek.api.signing import Signer
from regionseek.services.keys import Keyring, url_secret
from regionseek.services.service import Service


def create_app(service: Service, ring: Callable[[], None] = lambda: None) -> FastAPI:
    """`ring` tells a worker on this machine that there is work."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # Requests that wait for their turn hold a thread each, and must leave some for the probes.
        to_thread.current_default_thread_limiter().total_tokens += service.settings.max_waiting
        yield

    # FastAPI's own /docs would run another host's scripts where the web page keeps its key.
    app = FastAPIOffline(
        title="regionseek",
        version=version("regionseek"),
        summary="Find the images that hold a thing, and where it lies in each.",
        redoc_url=None,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service, app.state.ring = service, ring
    app.state.gate = Gate(service, Keyring(service.database))
    app.state.signer = Signer(url_secret(service.database))
    for module in (
        search,
        classify,
        ingest,
        jobs,
        collections,
        tuning,
        images,
        pictures,
        duplicates,
        probes,
        page,
    ):
        app.include_router(module.routes)
    app.include_router(probes.private_routes)
    problems.install(app)
    if origins := service.settings.cors_origins:
        exposed = ["Location", "Retry-After", tracing.HEADER, *pictures.SIZE_HEADERS]
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=exposed,
        )
    app.add_middleware(tracing.Tracing, service=service)
    return app
