"""A Milvus collection that holds one system's signatures, as a row for each region or each bag of words.

An image's first row also carries its whole signature. A *seal* is a row that is written after all those of a
part, and is named after it. A Milvus that was wiped, replaced or set back lacks the seal too.
"""

import math
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regionseek.errors import MilvusUnavailable
from regionseek.index.roster import Point
from regionseek.storage.milvus import WRITE_SECONDS, Milvus
from regionseek.storage.packing import pack_signatures, unpack_signatures
from regionseek.values import Signature

POINT_BITS = 20
CLUSTERS = 1024
"""In each of Milvus's segments."""
LONGEST_TEXT = 65_535
MOST_TEXTS = 4096
WRITTEN_CHARACTERS = 1 << 21
"""Of signatures in a request. With their points that is under 10 MB, and Milvus takes 64."""
IMAGES_A_READ = 256
KEYS_A_DELETE = 8192
LAGGING = "Bounded"
"""For searches. A strong read waits for a tick of Milvus's clock, and a search makes a dozen."""


@dataclass(frozen=True)
class MilvusTable:
    milvus: Milvus
    name: str

    def create(self, dimensions: int | None) -> None:
        """For vectors, or else for words, unless it is there."""
        if self._call("has_collection"):
            return
        types, schema = self.milvus.library.DataType, self.milvus.library.MilvusClient.create_schema()
        schema.add_field("id", types.INT64, is_primary=True).add_field("key", types.INT64)
        texts = {"element_type": types.VARCHAR, "max_length": LONGEST_TEXT, "max_capacity": MOST_TEXTS}
        schema.add_field("signature", types.ARRAY, mmap_enabled=True, **texts)
        if dimensions:
            schema.add_field("point", types.FLOAT_VECTOR, dim=dimensions)
        else:
            schema.add_field("point", types.SPARSE_FLOAT_VECTOR)
        # With one shard, rows arrive in the order of their writing, and a seal last.
        self._call("create_collection", schema=schema, num_shards=1, timeout=WRITE_SECONDS)

    def load(self) -> bool:
        """Makes it searchable. False if it is not there."""
        if not self._call("has_collection"):
            return False
        if not self._call("list_indexes"):
            self._index()
        if self._call("get_load_state")["state"].name != "Loaded":
            self._call("load_collection", timeout=WRITE_SECONDS)
        return True

    def put(self, images: Iterable[tuple[int, Signature, Sequence[Point]]]) -> None:
        rows, size = list[dict[str, Any]](), 0
        for key, signature, points in images:
            text = b64encode(pack_signatures({"": signature})).decode()
            texts = [text[start : start + LONGEST_TEXT] for start in range(0, len(text), LONGEST_TEXT)]
            rows += [
                {"id": key << POINT_BITS | n, "key": key, "signature": [] if n else texts, "point": point}
                for n, point in enumerate(points)
            ]
            if (size := size + len(text)) > WRITTEN_CHARACTERS:
                self._call("upsert", rows, timeout=WRITE_SECONDS)
                rows, size = [], 0
        if rows:
            self._call("upsert", rows, timeout=WRITE_SECONDS)

    def keep_only(self, keys: Sequence[int], after: int, until: int) -> None:
        """Of the keys above `after`, up to `until`. `keys` rise."""
        for first in range(0, max(len(keys), 1), KEYS_A_DELETE):
            some = keys[first : first + KEYS_A_DELETE]
            last = some[-1] if first + KEYS_A_DELETE < len(keys) else until
            if len(some) < last - after:
                others = _among(range(after + 1, last + 1), np.array(some))
                self._call("delete", filter=others, consistency_level="Strong", timeout=WRITE_SECONDS)
            after = last

    def seal(self, token: str) -> None:
        # Every row must have a point, though no search reaches this one.
        point = [0.0] * dimensions if (dimensions := self._dimensions()) else {0: 1.0}
        row = {"id": _seal(token), "key": -1, "signature": [], "point": point}
        self._call("upsert", [row], timeout=WRITE_SECONDS)
        # Once a strong read has seen it, so will every read, and the part may be used.
        if not self.sealed([token]):
            raise MilvusUnavailable("Milvus has lost a part that was just written.")

    def sealed(self, tokens: Collection[str], consistency: str = "Strong") -> set[str]:
        seals = {_seal(token): token for token in tokens}
        return {seals[row["id"]] for row in self._rows(list(seals), ["id"], consistency)} if seals else set()

    def nearest(
        self, point: Point, among: range | np.ndarray, but: np.ndarray, count: int, share: float
    ) -> tuple[np.ndarray, np.ndarray]:
        reading = {} if isinstance(point, dict) else {"nprobe": math.ceil(share * CLUSTERS)}
        (hits,) = self._call(
            "search",
            [point],
            anns_field="point",
            filter=_among(among, but),
            limit=count,
            search_params={"metric_type": "IP", "params": reading},
            consistency_level=LAGGING,
        )
        return np.array(hits.ids, np.int64) >> POINT_BITS, np.array(hits.distances)

    def signatures(self, keys: np.ndarray, tokens: Sequence[str]) -> dict[int, Signature]:
        ids = (keys << POINT_BITS).tolist()
        found = {
            row["id"] >> POINT_BITS: unpack_signatures(b64decode("".join(row["signature"])))[""]
            for first in range(0, len(ids), IMAGES_A_READ)
            for row in self._rows(ids[first : first + IMAGES_A_READ], ["signature"], LAGGING)
        }
        # Last, so that it vouches for all that came before. A seal that was lost never comes back.
        if len(self.sealed(tokens, LAGGING)) < len(tokens):
            raise MilvusUnavailable("Milvus lacks some of this collection, until a worker has refilled it.")
        return found

    def _index(self) -> None:
        dense = {"index_type": "IVF_SQ8", "params": {"nlist": CLUSTERS}}
        kind = dense if self._dimensions() else {"index_type": "SPARSE_INVERTED_INDEX"}
        index = self.milvus.library.MilvusClient.prepare_index_params("point", metric_type="IP", **kind)
        self._call("create_index", index, timeout=WRITE_SECONDS)

    def _dimensions(self) -> int | None:
        fields = {field["name"]: field for field in self._call("describe_collection")["fields"]}
        return fields["point"]["params"].get("dim")

    def _rows(self, ids: list[int], fields: list[str], consistency: str) -> list[dict[str, Any]]:
        return self._call("query", f"id in {ids}", output_fields=fields, consistency_level=consistency)

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        return self.milvus.call(method, self.name, *arguments, **options)


def _seal(token: str) -> int:
    return -1 - int(token[-15:], 16)


def _among(keys: range | np.ndarray, but: np.ndarray) -> str:
    if isinstance(keys, np.ndarray):
        return f"key in {np.setdiff1d(keys, but).tolist()}"
    span = f"key >= {keys.start} and key < {keys.stop}"
    return f"{span} and key not in {but.tolist()}" if len(but) else span
