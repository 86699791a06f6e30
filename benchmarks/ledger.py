"""Random writes to one collection, and what the service may hold once some were answered and some not."""

import hashlib
import json
import random
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, Self

from sqlalchemy import select

from regionseek.storage.database import Database
from regionseek.storage.items import IS_PENDING
from regionseek.storage.tables import images, items
from tests.harness import Collection
from tests.pictures import jpeg

COLLECTION = "faults"
IDS = [f"image{number}" for number in range(24)]
# Few, so that images often share a blob, or bring one back just as it is swept.
PICTURES = 60

picture = cache(jpeg)


@dataclass(frozen=True)
class Write:
    kind: Literal["ingest", "put", "delete"]
    seeds: dict[str, int | None]
    """By image id. None for one that goes."""

    @classmethod
    def drawn(cls, rng: random.Random) -> Self:
        kind = rng.choice(["ingest", "put", "delete"])
        ids = rng.sample(IDS, 1 if kind == "put" else rng.randint(1, 3))
        return cls(kind, {each: None if kind == "delete" else rng.randrange(PICTURES) for each in ids})

    def send(self, collection: Collection) -> int:
        """The reply's status."""
        if self.kind == "delete":
            reply = collection.http.post(f"{collection.url}/delete", json={"ids": list(self.seeds)})
        elif self.kind == "put":
            [(image_id, seed)] = self.seeds.items()
            reply = collection.put(image_id, picture(seed))
        else:
            manifest = json.dumps([{"file": each, "id": each} for each in self.seeds])
            files = {each: picture(seed) for each, seed in self.seeds.items()}
            reply = collection.post(files, manifest=manifest, replace="true")
        return reply.status_code


@dataclass
class Ledger:
    possible: dict[str, set[str | None]] = field(default_factory=lambda: {each: {None} for each in IDS})
    """By image id: the hashes that it may have. One alone, unless a write went unanswered."""
    acknowledged: int = 0

    def note(self, write: Write, acknowledged: bool) -> None:
        self.acknowledged += acknowledged
        for image_id, seed in write.seeds.items():
            sha256 = None if seed is None else hashlib.sha256(picture(seed)).hexdigest()
            self.possible[image_id] = {sha256} if acknowledged else self.possible[image_id] | {sha256}

    def reconcile(self, held: dict[str, str]) -> None:
        """Fails on a lost write or an undone delete. What was in doubt must stay as it is found."""
        for image_id, possible in self.possible.items():
            assert held.get(image_id) in possible, f"{image_id} is {held.get(image_id)}, not among {possible}"
        self.possible = {each: {held.get(each)} for each in IDS}


def promised(database: Database) -> dict[str, str]:
    """By image id, the hash that it will have once the queue is empty."""
    with database.read() as connection:
        indexed = connection.execute(select(images.c.id, images.c.sha256)).all()
        queued = connection.execute(select(items.c.image_id, items.c.sha256).where(IS_PENDING)).all()
    return dict([*indexed, *queued])
