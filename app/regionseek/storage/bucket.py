"""A store's files in an S3 bucket. obstore takes the endpoint and the credentials from `AWS_*` variables."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from obstore.exceptions import BaseError
from obstore.store import S3Store

from regionseek.errors import DiskFull, Invalid, StoreUnavailable
from regionseek.storage.sealed import MAPPED_BYTES, PIECE_BYTES

PUTS_AT_ONCE = 16
PARTS_AT_ONCE = 4
# obstore would retry for 3 minutes, while a caller waits for its 503; and it would give a whole download
# 30 s, which a large index outlasts.
RETRIES = 3
RETRY_TIME = timedelta(seconds=5)
SILENCE = timedelta(seconds=30)
TRANSFER_TIME = timedelta(hours=6)

_ADDRESS = r"https?://[^\s@/]+(/\S*)?", "a URL such as http://host:8333, without a password"
_WORD = r"[!-~]+", "one word, without a space or a line break"
# obstore panics at its first request if one of these is malformed.
FORMS = {
    **dict.fromkeys(["AWS_ENDPOINT", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"], _ADDRESS),
    **dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN", "AWS_REGION", "AWS_DEFAULT_REGION"], _WORD),
}


class Bucket:
    def __init__(self, url: str, scratch: Path) -> None:
        """Large files are read through nameless copies in `scratch`."""
        for name, (form, meaning) in FORMS.items():
            if name in os.environ and not re.fullmatch(form, os.environ[name]):
                raise Invalid(f"{name} must be {meaning}, or unset.")
        self._url, self._scratch = url, scratch
        self._objects = S3Store.from_url(
            url,
            # Only an endpoint that is spelt http:// is reached without TLS.
            client_options={"allow_http": True, "read_timeout": SILENCE, "timeout": TRANSFER_TIME},
            retry_config={"max_retries": RETRIES, "retry_timeout": RETRY_TIME},
        )

    def __str__(self) -> str:
        return self._url

    def read(self, path: str) -> bytes | None:
        with _asking(), suppress(FileNotFoundError):
            return self._objects.get(path).bytes().to_bytes()
        return None

    @contextmanager
    def opened(self, path: str) -> Iterator[IO[bytes] | None]:
        with SpooledTemporaryFile(MAPPED_BYTES, dir=str(self._scratch)) as copy:
            try:
                for piece in self._pieces(path):
                    copy.write(piece)
                copy.flush()
            except OSError as error:
                raise DiskFull(f"The data folder cannot take a saved index: {error.strerror}.") from error
            yield copy if copy.tell() else None

    def _pieces(self, path: str) -> Iterator[bytes]:
        with _asking(), suppress(FileNotFoundError):
            yield from self._objects.get(path).stream(PIECE_BYTES)

    def write(self, files: Mapping[str, bytes]) -> None:
        with ThreadPoolExecutor(PUTS_AT_ONCE) as threads:
            list(threads.map(self.stream, files, files.values()))

    def stream(self, path: str, pieces: bytes | Iterator[memoryview]) -> None:
        with _asking():
            self._objects.put(path, pieces, max_concurrency=PARTS_AT_ONCE)

    def delete(self, paths: Sequence[str]) -> None:
        with _asking():
            self._objects.delete(list(paths))

    def paths(self, under: str) -> Iterator[str]:
        with _asking():
            try:
                for batch in self._objects.list(under, chunk_size=1000):
                    yield from (found["path"] for found in batch)
            except BaseError as error:
                # Some stores make a bucket when it is first written to.
                if _code(error) != "NoSuchBucket":
                    raise

    def drafts(self, pattern: str) -> list[Path]:
        """An upload that never finished is no object. The bucket's lifecycle rule removes it."""
        return []


@contextmanager
def _asking() -> Iterator[None]:
    """Only the error's code gets out: S3 quotes the request that it refuses, with its session token."""
    try:
        yield
    except (OSError, BaseError) as error:
        cause = f"answers {code}" if (code := _code(error)) else "is not answering"
        raise StoreUnavailable(f"The S3 store {cause} (REGIONSEEK_STORE_URL, AWS_*).") from None


def _code(error: Exception) -> str | None:
    """S3's name for the error, or else the HTTP status."""
    found = re.search(r"<Code>(\w+)</Code>", str(error)) or re.search(r"status code: (\d{3})", str(error))
    return found[1] if found else None
