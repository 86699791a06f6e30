"""Damaged input is taken or refused, and never a fault. REGIONSEEK_TEST_MUTATIONS says how many to try."""

import json
import os
import random
from collections import Counter

import pytest

from tests.direct import SMALL
from tests.harness import Collection, in_process, ok, problem
from tests.mutations import mutated_json, mutated_text
from tests.pictures import jpeg, jpegs

EACH = int(os.environ.get("REGIONSEEK_TEST_MUTATIONS") or 240) // 4

FILTER = {"or": [{"price": {"gte": 2, "lt": 9.5}}, {"not": {"tags": {"in": ["a", 7]}}}], "gone": None}
ROWS = [{"file": "1.jpg", "id": "one", "price": 2.5, "tags": ["a"]}, {"file": "2.jpg", "size": {"x": 3}}]
CSV = 'file,id,price,note\n1.jpg,one,2.5,"a, b"\n2.jpg,2,007,é\n'


@pytest.fixture
def shop(fresh, tmp_path):
    (tmp_path / "small.toml").write_text((SMALL["profiles"] / "small.toml").read_text())
    with in_process(fresh.model_copy(update=SMALL | {"profiles": tmp_path})) as site:
        shop = Collection(site)
        shop.ingest(jpegs([1, 2]), manifest=json.dumps(ROWS))
        yield shop


def survive(mutate, attempt):
    statuses = Counter()
    for seed in range(EACH):
        text = mutate(random.Random(seed))
        try:
            reply = attempt(text)
            assert reply.is_success or problem(reply, reply.status_code), reply.text
            assert reply.status_code < 500, reply.text
        except Exception as error:
            error.add_note(f"Seed {seed}: {text[:2000]!a}")
            raise
        statuses[reply.is_success] += 1
    # Mutations that were all refused, or all harmless, would test little.
    assert min(statuses[True], statuses[False]) >= EACH // 30, statuses


def test_boxes(shop):
    def mutate(rng):
        box = rng.choice([[10, 20, 100, 80], {"x": 10, "y": 20.5, "width": 100, "height": 80}])
        return mutated_json(box, rng) if rng.random() < 0.5 else mutated_text("10,20,100,80", rng)

    survive(mutate, lambda box: shop.ask(image_id="one", box=box))


def test_filters(shop):
    def attempt(only):
        searched = shop.ask(image_id="one", filter=only)
        deleted = shop.http.post(f"{shop.url}/delete", json={"filter": only, "dry_run": True})
        return max(searched, deleted, key=lambda reply: reply.status_code)

    survive(lambda rng: mutated_json(FILTER, rng), attempt)


def test_manifests(shop):
    files = list(jpegs([1, 2]).items())

    def attempt(manifest):
        parts = [*(("files", file) for file in files), ("manifest", ("manifest", manifest.encode()))]
        reply = shop.http.post("/ingest", data={"collection": shop.name, "replace": "true"}, files=parts)
        if reply.is_success:
            shop.site.work()
            assert shop.job(reply.json()["id"])["state"] in ("done", "failed")
        return reply

    survive(lambda rng: mutated_json(ROWS, rng) if rng.random() < 0.5 else mutated_text(CSV, rng), attempt)


def test_profiles(shop, tmp_path):
    own, sound = Collection(shop.site), (tmp_path / "small.toml").read_text()

    def attempt(profile):
        (tmp_path / "own.toml").write_text(profile)
        reply = own.http.post("/collections", json={"name": own.name, "profile": "own"})
        if reply.is_success:
            assert own.ingest(jpegs([1, 2]))["indexed"] == 2
            assert len(own.search(jpeg(1, quality=60))) == 2
            ok(own.http.delete(own.url))
        return reply

    survive(lambda rng: mutated_text(sound, rng), attempt)
