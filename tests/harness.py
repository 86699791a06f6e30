"""The service in this process, where a test takes the worker's turns, or as a real server."""

import itertools
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress

import httpx
from fastapi.testclient import TestClient

from regionseek.api.app import create_app
from regionseek.services import upkeep
from regionseek.services.batches import Crew
from regionseek.services.describing import describer
from regionseek.services.refitting import refit_next
from regionseek.services.service import open_service
from regionseek.services.working import work_on_queue

PATIENCE_SECONDS = 240


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def ok(reply):
    assert reply.is_success, reply.text
    return reply.json() if reply.content else None


def problem(reply, status, code=None):
    """The detail of an error that has the documented shape."""
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json"), (
        reply.text
    )
    assert reply.json()["status"] == status
    assert code in (None, reply.json()["code"]), reply.text
    return reply.json()["detail"]


def names(hits):
    return [hit["name"] for hit in hits]


class Collection:
    """One collection, through HTTP."""

    def __init__(self, site, name=None):
        self.site, self.name = site, name or f"c{uuid.uuid4().hex[:8]}"
        self.url = f"/collections/{self.name}"

    @property
    def http(self):
        return self.site.http

    def post(self, files, **fields):
        parts = [("files", pair) for pair in (files.items() if isinstance(files, dict) else files)]
        return self.http.post("/ingest", data={"collection": self.name, **fields}, files=parts or None)

    def send(self, files, **fields):
        return ok(self.post(files, **fields))["id"]

    def ingest(self, files, **fields):
        job_id = self.send(files, **fields)
        self.site.settle(self)
        return self.job(job_id)

    def job(self, job_id):
        return ok(self.http.get(f"/jobs/{job_id}"))

    def items(self, job):
        return {item["name"]: item for item in ok(self.http.get(f"/jobs/{job['id']}/items"))["items"]}

    def ask(self, image=None, **fields):
        files = None if image is None else {"image": ("query", image)}
        return self.http.post("/search", data={"collection": self.name, **fields}, files=files)

    def search(self, image=None, **fields):
        return ok(self.ask(image, **fields))["results"]

    def summary(self):
        return ok(self.http.get(self.url))

    def images(self, **parameters):
        return ok(self.http.get(f"{self.url}/images", params={"limit": 10_000, **parameters}))["images"]

    def ids(self):
        return {image["name"]: image["id"] for image in self.images()}

    def put(self, image_id, data, **parameters):
        return self.http.put(f"{self.url}/images/{image_id}", content=data, params=parameters)

    def delete(self, image_id):
        return self.http.delete(f"{self.url}/images/{image_id}")


class InProcess:
    def __init__(self, service, http):
        self.service, self.http = service, http
        self.crew = Crew(describer(service.settings), map)

    def work(self):
        while work_on_queue(self.service, self.crew):
            pass

    def settle(self, _=None):
        self.work()
        self.refit()

    def refit(self):
        while refit_next(self.service, self.crew):
            pass

    def sweep(self):
        while upkeep.sweep_generations(self.service) or upkeep.sweep_blobs(self.service):
            pass

    def files(self, kind):
        return {path.name for path in (self.service.settings.data / kind).rglob("*") if path.is_file()}


@contextmanager
def in_process(settings):
    with (
        open_service(settings) as service,
        TestClient(create_app(service), base_url="http://localhost", client=("127.0.0.1", 1)) as http,
    ):
        yield InProcess(service, http)


class Process:
    """A command of `regionseek`, in a process group of its own."""

    def __init__(self, data, *words, **settings):
        self.data, self.words, self.log = data, words, data.with_suffix(".log")
        settings = {"profile": "classic", "lease_seconds": 3, "describers": 2} | settings
        self.environment = os.environ | {f"REGIONSEEK_{k.upper()}": str(v or "") for k, v in settings.items()}

    def __enter__(self):
        command = [sys.executable, "-m", "regionseek", *self.words, "--data", self.data]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, env=self.environment, stderr=log, start_new_session=True)
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        """With all its children, as when its machine goes down."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Server(Process):
    def __init__(self, data, *options, **settings):
        super().__init__(data, "serve", "--port", "0", *options, **settings)

    def __enter__(self):
        super().__enter__()
        self.url = eventually(self._address)
        self.http = httpx.Client(base_url=self.url, timeout=PATIENCE_SECONDS, trust_env=False)
        ok(self.http.get("/ready"))
        return self

    def __exit__(self, *_):
        self.http.close()
        self.kill()

    def _address(self):
        assert self.process.poll() is None, self.log.read_text()
        found = re.search(r"http://[\d.]+:\d+", self.log.read_text())
        return found and found[0]

    def settle(self, collection):
        eventually(lambda: collection.summary()["state"] == "ready")


def interrupted(crew, event, at=1):
    """The same crew, but the event happens when it is handed its `at`-th batch."""
    batches = itertools.count(1)

    def interrupting(function, contents):
        if next(batches) == at:
            event()
        return crew.map(function, contents)

    return Crew(crew.describe, interrupting)
