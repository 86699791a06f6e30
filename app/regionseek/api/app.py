"""The application: its routes, its errors and its OpenAPI description."""

from collections.abc import Callable
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware

from regionseek.api import (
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
)
from regionseek.services.service import Service


def create_app(service: Service, ring: Callable[[], None] = lambda: None) -> FastAPI:
    """`ring` tells a worker on this machine that there is work."""
    app = FastAPI(
        title="regionseek",
        version=version("regionseek"),
        summary="Find the images that hold a thing, and where it lies in each.",
        redoc_url=None,
        root_path=service.settings.path_prefix,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service, app.state.ring = service, ring
    for module in (search, ingest, jobs, collections, images, pictures, duplicates, probes, page):
        app.include_router(module.routes)
    problems.install(app)
    if origins := service.settings.cors_origins:
        exposed = ["Location", "Retry-After", *pictures.SIZE_HEADERS]
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=exposed,
        )
    return app
