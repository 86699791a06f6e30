"""The lock on an embedded data folder, which a server holds, and a migration too."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from regionseek.errors import Conflict


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        held = FileLock(folder / "serve.lock").acquire(blocking=False)
    except Timeout:
        raise Conflict(
            f"Another `regionseek serve` or `migrate` is using {folder}. Stop it, or choose another --data."
        ) from None
    with held:
        yield
