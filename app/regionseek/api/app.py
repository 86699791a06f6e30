"""The application: its routes, its errors and its OpenAPI description."""

from collections.abc import Callable
from importlib.metadata import version

from fastapi import FastAPI

from regionseek.api import collections, images, jobs, probes, problems, search
from regionseek.services.service import Service


def create_app(service: Service, ring: Callable[[], None] = lambda: None) -> FastAPI:
    """`ring` tells a worker on this machine that there is work."""
    app = FastAPI(
        title="regionseek",
        version=version("regionseek"),
        summary="Find the images that hold a thing, and where it lies in each.",
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service, app.state.ring = service, ring
    for module in (search, jobs, collections, images, probes):
        app.include_router(module.routes)
    problems.install(app)
    return app
