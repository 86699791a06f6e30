"""The commands that run the service itself. They import it only when called, so that `--help` is quick."""

import os
import signal
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from regionseek.allocator import keep_freed_memory
from regionseek.errors import Invalid
from regionseek.logs import start_logging

if TYPE_CHECKING:
    from regionseek.settings import Settings

Data = Annotated[Path | None, typer.Option(help="The data folder. [default: regionseek-data]", metavar="DIR")]


def configured(**given: Any) -> "Settings":
    """The options that were given, then the environment, then the defaults."""
    from pydantic import ValidationError

    from regionseek.settings import Settings

    # Work is spread over cores a picture or a request at a time. Thread pools under that would only fight.
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    keep_freed_memory()
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        faults = (f"REGIONSEEK_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
        raise Invalid(" ".join(faults)) from None


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on. [default: 127.0.0.1]")] = None,
    port: Annotated[int | None, typer.Option(help="[default: 8000]")] = None,
    data: Data = None,
    worker: Annotated[bool, typer.Option(help="Run a worker beside the API.")] = True,
) -> None:
    """Run the service."""
    settings = configured(host=host, port=port, data=data)
    from regionseek.api import server
    from regionseek.services import catalogue, keys
    from regionseek.services.lock import alone_in
    from regionseek.services.rehearsal import rehearsing
    from regionseek.services.service import open_service
    from regionseek.worker.process import supervised

    start_logging()
    # uvicorn raises the signal again when it has drained, and the worker must still be stopped then.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        nullcontext() if settings.database_url else alone_in(settings.data),
        server.listening(settings) as listener,
        open_service(settings) as service,
    ):
        catalogue.profile_named(service, None)
        if settings.is_exposed:
            keys.create_first(service.database, settings.data)
        service.decode.start()
        with supervised(settings) if worker else nullcontext(lambda: None) as ring, rehearsing(service):
            server.serve(service, listener, ring)


def worker(data: Data = None) -> None:
    """Run one more worker, on the same database and store as the service."""
    settings = configured(data=data)
    from regionseek.worker.process import run

    run(settings)
