"""The client and the OpenAPI schema stay in step."""

import json
import re
from collections import defaultdict
from typing import get_type_hints

import httpx
import pytest

from regionseek.client import Client, NotFound, Upload, replies
from regionseek.client.queries import Options

# The client polls, to show progress; has a key, so needs no signed URL; and sends pictures as named files.
OTHERWISE = {"wait", "expires", "signature", ("put_image", "name"), ("search_batch", "queries")}
SCHEMA_NAMES = {"Summary": "Collection"}


@pytest.fixture(scope="module")
def schema(server):
    return server.http.get("/openapi.json").json()


def every_call(client):
    """Each with every argument that it takes."""
    photos, picture, part = client.collection("c"), b"picture", {"box": "1,1,1,1"}
    images, jobs, options = photos.images, client.jobs, dict.fromkeys(get_type_hints(Options), "x")
    ingest = {"metadata": {"a": 1}, "source": "s", "replace": True, "exclude": ["x"]}
    return [
        client.collections,
        client.metrics,
        client.is_alive,
        client.is_ready,
        photos.summary,
        photos.delete,
        photos.find_duplicates,
        photos.clear_tuning,
        lambda: client.compare(picture, picture, **part),
        lambda: client.preview(picture, page=1, size=1, **part),
        lambda: photos.search(
            picture, image_id="i", text="t", positive=["a"], negative=["b"], page=1, **part, **options
        ),
        lambda: next(photos.search_many([picture], **options)),
        lambda: photos.classify(picture, field="f", image_id="i", page=1, classifier="c", limit=1, **part),
        lambda: photos.ingest([Upload(picture, id="i"), "http://host/a.jpg"], **ingest),
        lambda: photos.queue_folder("/folder"),
        *(
            lambda call=call: call("x")
            for call in (
                photos.create,
                photos.refit,
                photos.tune,
                photos.jobs,
                images.get,
                images.delete,
                images.file,
                images.thumbnail,
                images.regions,
                jobs.get,
                jobs.cancel,
                jobs.retry,
                jobs.duplicates,
                jobs.duplicates_csv,
            )
        ),
        lambda: list(jobs.items("j", "failed", page_size=1)),
        lambda: list(images.where({"a": 1}, source="s")),
        lambda: images.put("i", picture, metadata={}, match="copy", min_confidence=0, limit=1),
        lambda: images.patch("i", {}),
        lambda: images.preview("i", size=1, **part),
        lambda: images.delete_many(["i"]),
        lambda: images.delete_where({"a": 1}),
    ]


def requests_of_every_call():
    requests = []

    def answer(request):
        requests.append(request)
        if request.url.path.endswith(("/images", "/items")) and "after" not in request.url.params:
            return httpx.Response(200, json={"images": [], "items": [], "next": 1})
        return httpx.Response(404)

    for call in every_call(Client("http://service", transport=httpx.MockTransport(answer))):
        with pytest.raises(NotFound):
            call()
    return requests


def fields_sent(request):
    if request.headers.get("content-type") == "application/json":
        return {*request.url.params, *json.loads(request.content)}
    return {*request.url.params, *re.findall(r'form-data; name="(\w+)"', request.content.decode())}


def fields_taken(operation):
    bodies = operation.get("requestBody", {}).get("content", {}).values()
    names = {each["name"] for each in operation.get("parameters", []) if each["in"] == "query"}
    names |= {name for body in bodies for name in body["schema"].get("properties", {})}
    return {name for name in names if not {name, (operation["operationId"], name)} & OTHERWISE}


def shape(node, models):
    """A JSON schema's types and fields, without its prose and its bounds."""
    if "$ref" in node:
        return shape(models[node["$ref"].rpartition("/")[2]], models)
    if "anyOf" in node:
        return sorted((shape(each, models) for each in node["anyOf"]), key=str)
    if "properties" in node:
        return {name: shape(each, models) for name, each in node["properties"].items()}
    inner = node.get("items") or node.get("additionalProperties")
    return (node.get("type"), shape(inner, models)) if isinstance(inner, dict) else node.get("type")


def test_the_client_makes_every_call_and_can_send_every_field(schema):
    operations = {
        (method.upper(), re.sub(r"{\w+}", "[^/]+", path)): operation
        for path, methods in schema["paths"].items()
        for method, operation in methods.items()
    }
    sent = defaultdict(set)
    for request in requests_of_every_call():
        [operation] = [
            each
            for (method, path), each in operations.items()
            if method == request.method and re.fullmatch(path, request.url.path)
        ]
        sent[operation["operationId"]] |= fields_sent(request)
    assert sent == {each["operationId"]: fields_taken(each) for each in operations.values()}


@pytest.mark.parametrize(
    "name",
    ["Summary", "Job", "Item", "Stored", "Outcome", "Comparison", "Deleted", "Guess", "Tuning"],
)
def test_a_reply_has_the_schemas_fields_and_types(schema, name):
    own, models = getattr(replies, name).model_json_schema(), schema["components"]["schemas"]
    assert shape(own, own.get("$defs", {})) == shape(models[SCHEMA_NAMES.get(name, name)], models)
