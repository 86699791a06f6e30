import socket
import time
from email.utils import formatdate

import httpx
import pytest

from regionseek.client import Client, Denied, ServerFault, Unavailable, Unreachable
from regionseek.client.jobs import Obstructed

JOB = {
    "id": "j",
    "collection": "c",
    "kind": "ingest",
    "created_at": "2027-01-01T00:00:00Z",
    "state": "done",
    "obstacle": None,
} | dict.fromkeys(["total", "indexed", "failed", "skipped", "cancelled"], 0)


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(time, "sleep", (pauses := []).append)
    return pauses


def scripted(*steps, url="http://service", **options):
    """A client whose requests meet these replies and errors in turn and then a job; and those requests."""
    steps, requests = list(steps), []

    def answer(request):
        requests.append(request)
        step = steps.pop(0) if steps else httpx.Response(200, json=JOB)
        if isinstance(step, Exception):
            raise step
        return step

    return Client(url, transport=httpx.MockTransport(answer), **options), requests


def busy(status, after):
    return httpx.Response(status, headers={"Retry-After": after}, json={"code": "busy", "detail": "Later."})


def ingest(client):
    return list(client.collection().queue([b"picture"]))


def test_a_refused_call_is_sent_again_whole_when_the_service_says(pauses):
    client, requests = scripted(
        busy(503, "7"), busy(429, formatdate(time.time() + 30, usegmt=True)), httpx.ConnectError("no")
    )
    assert ingest(client)[0].id == "j"
    assert pauses == [7, pytest.approx(30, abs=5), pytest.approx(0.75, abs=0.25)]
    assert len({request.content for request in requests}) == 1
    assert b"picture" in requests[3].content


def test_retries_end_and_no_pause_is_longer_than_a_minute(pauses):
    for steps, calls in ([busy(503, "1")] * 3, 3), ([busy(503, "3600")], 1):
        client, requests = scripted(*steps, retries=2)
        with pytest.raises(Unavailable, match="Later") as raised:
            client.jobs.get("j")
        assert (len(requests), raised.value.code) == (calls, "busy")


@pytest.mark.parametrize("loss", [httpx.ReadError("cut"), httpx.Response(502)])
def test_a_call_that_may_have_been_acted_on_is_repeated_only_if_that_is_harmless(pauses, loss):
    assert scripted(loss)[0].jobs.get("j").id == "j"
    for call in (
        ingest,
        lambda client: client.collection().delete(),
        lambda client: client.collection().images.delete_where({"a": 1}),
    ):
        client, requests = scripted(loss)
        with pytest.raises(Unavailable):
            call(client)
        assert len(requests) == 1


def test_a_timeout_is_not_multiplied_by_retries(pauses):
    client, requests = scripted(httpx.ReadTimeout("timed out"), timeout=2)
    with pytest.raises(Unreachable):
        client.jobs.get("j")
    assert [request.extensions["timeout"]["read"] for request in requests] == [2]


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (httpx.Response(401, text="<h1>Log in</h1>"), Denied),
        (httpx.Response(200, text="<h1>Welcome</h1>"), ServerFault),
        (httpx.Response(301, headers={"Location": "https://service/"}), ServerFault),
    ],
)
def test_what_a_proxy_answers_is_a_typed_error_too(reply, kind):
    with pytest.raises(kind, match="Check the URL"):
        scripted(reply)[0].collections()


def test_the_address_and_the_key_come_from_the_environment_unless_given(monkeypatch):
    monkeypatch.setenv("REGIONSEEK_URL", "https://proxy/behind/it")
    monkeypatch.setenv("REGIONSEEK_KEY", "one\n")
    for options, url, key in (
        ({"url": None}, "https://proxy/behind/it/jobs/j", "Bearer one"),
        ({"url": "http://other/x/", "key": "two"}, "http://other/x/jobs/j", "Bearer two"),
    ):
        client, requests = scripted(**options)
        client.jobs.get("j")
        assert (requests[0].url, requests[0].headers["authorization"]) == (url, key)


def test_a_newer_services_fields_and_states_are_kept():
    job = scripted(httpx.Response(200, json=JOB | {"kind": "export", "eta": 3}))[0].jobs.get("j")
    assert (job.kind, job.eta) == ("export", 3)


def test_a_wait_ends_at_an_obstacle_or_at_its_timeout():
    running = JOB | {"state": "running"}
    with pytest.raises(Obstructed, match="No model"):
        scripted(httpx.Response(200, json=running | {"obstacle": "No model."}))[0].jobs.wait("j")
    with pytest.raises(TimeoutError):
        scripted(httpx.Response(200, json=running))[0].jobs.wait("j", timeout=0)


def test_an_older_services_reply_is_a_typed_error():
    older = {name: value for name, value in JOB.items() if name != "kind"}
    with pytest.raises(ServerFault, match="'kind' is missing"):
        scripted(httpx.Response(200, json=older))[0].jobs.get("j")


def test_a_service_on_this_machine_is_not_reached_through_a_proxy(server, monkeypatch):
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        assert Client(server.url).is_alive()
