"""The SHA-256 of a folder's files, remembered between runs so that an unchanged file is not read again."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

# A file may change again within one tick of its clock, which on FAT is 2 s, and keep its stamp.
SETTLED_NS = 2_000_000_000


@dataclass(frozen=True)
class Digests:
    known: dict[str, list[str]] = field(default_factory=dict)
    """Each path's stamp and digest."""
    seen: dict[str, list[str]] = field(default_factory=dict)

    def of(self, path: Path) -> str:
        status, key = path.stat(), str(path)
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        match self.seen.get(key) or self.known.get(key):
            case [remembered, str(digest)] if remembered == stamp:
                self.seen[key] = [stamp, digest]
                return digest
        settled = time.time_ns() - status.st_ctime_ns > SETTLED_NS
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if settled:
            self.seen[key] = [stamp, digest]
        return digest


@contextmanager
def remembering(root: Path) -> Iterator[Digests]:
    """A cache that is lost, damaged or unwritable costs only time."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser())
    cache = home / "regionseek" / "digests" / f"{hashlib.sha256(bytes(root)).hexdigest()[:24]}.json"
    digests = Digests()
    with suppress(OSError, ValueError, TypeError):
        digests.known.update(json.loads(cache.read_bytes()))
    try:
        yield digests
    finally:
        with suppress(OSError):
            if digests.seen != digests.known:
                cache.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                cache.write_text(json.dumps(digests.seen))
