"""The use cases with no HTTP and no child processes, for tests that start the service again and again."""

import io
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from regionseek.manifests import Line
from regionseek.services.archives import File
from regionseek.services.ingest import Ingest, ingest
from regionseek.services.service import open_service
from regionseek.vision.decode import decode
from tests.harness import InProcess

SMALL = {"profile": "small", "profiles": Path(__file__).parent / "profiles" / "own"}


@contextmanager
def direct(settings):
    with open_service(settings) as service:
        yield InProcess(replace(service, decode=decode), http=None)


def queue(service, collection, files, metadata=None):
    """Each file's name is its id, and it replaces the image that has it."""
    parts = [File(name, len(data), partial(io.BytesIO, data)) for name, data in files.items()]
    lines = [Line(name, name, {}) for name in files]
    return ingest(service, Ingest(collection, parts, metadata=metadata, manifest=lines, replace=True))
