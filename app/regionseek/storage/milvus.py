"""A Milvus server, and the names that one deployment uses in it."""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from types import ModuleType
from typing import Any
from urllib.parse import unquote

from regionseek.errors import Invalid, MilvusUnavailable
from regionseek.settings import Settings

READ_SECONDS = 10
"""The client tries again for this long, so an outage takes as long to be reported."""
WRITE_SECONDS = 120
URL = re.compile(r"(?P<scheme>https?://)((?P<user>.*)@)?(?P<host>[\w.:\[\]-]+)(/(?P<database>\w*))?")


class Milvus:
    """It connects on first use, so the service starts while Milvus is down."""

    def __init__(self, url: str, token: str | None, owner: str) -> None:
        if not (found := URL.fullmatch(url)):
            raise Invalid("REGIONSEEK_MILVUS_URL must look like http://user:password@host:19530/database.")
        self.library = _imported()
        self._address, self._database = found["scheme"] + found["host"], found["database"] or ""
        self._token = token or unquote(found["user"] or "")
        self._prefix = f"regionseek_{hashlib.sha256(owner.encode()).hexdigest()[:16]}"
        self._client: Any = None

    def name(self, generation_id: int, system: int) -> str:
        return f"{self._prefix}_{generation_id}_{system}"

    def tables(self) -> dict[str, int]:
        """This deployment's, each with its generation."""
        found = (re.fullmatch(rf"{self._prefix}_(\d+)_\d+", name) for name in self.call("list_collections"))
        return {each[0]: int(each[1]) for each in found if each}

    def drop(self, name: str) -> None:
        self.call("drop_collection", name, timeout=WRITE_SECONDS)

    def confirm(self) -> None:
        self.call("has_collection", self._prefix)

    def call(self, method: str, *arguments: Any, **options: Any) -> Any:
        """One of `pymilvus.MilvusClient`."""
        import grpc

        try:
            self._client = self._client or self._connected()
            return getattr(self._client, method)(*arguments, **{"timeout": READ_SECONDS, **options})
        except (self.library.MilvusException, grpc.RpcError) as error:
            cause = error.details() if isinstance(error, grpc.RpcError) else error.message
            raise MilvusUnavailable(
                f"Milvus at {self._address} is down, refuses us, or waits for a worker to refill it. "
                f"The cause: {str(cause)[:200]}"
            ) from None

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _connected(self) -> Any:
        options = {"dedicated": True, "grpc_options": {"grpc.enable_http_proxy": 0}}
        return self.library.MilvusClient(
            self._address, token=self._token, db_name=self._database, timeout=READ_SECONDS, **options
        )


@contextmanager
def open_milvus(settings: Settings, owner: str) -> Iterator[Milvus | None]:
    """`owner` is the database's id."""
    if settings.milvus_url:
        with closing(Milvus(settings.milvus_url, settings.milvus_token, owner)) as milvus:
            yield milvus
    else:
        yield None


def _imported() -> ModuleType:
    # Or the import would add some folder's .env file to our environment, and so to our children's settings.
    os.environ["PYTHON_DOTENV_DISABLED"] = "1"
    try:
        import pymilvus
    except ImportError:
        raise Invalid("REGIONSEEK_MILVUS_URL needs the extra: pip install 'regionseek[milvus]'.") from None
    # It would print each failure that we report, with a traceback and outside our log's format.
    for name in "pymilvus", "pymilvus.milvus_client":
        logging.getLogger(name).setLevel(logging.CRITICAL)
    return pymilvus
