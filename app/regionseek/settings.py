"""Everything an operator can set, each as a `REGIONSEEK_*` variable."""

import ipaddress
import os
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from regionseek.errors import TooLarge

MIB = 1 << 20
GIB = 1 << 30

Listed = BeforeValidator(
    lambda value: re.split(r"\s*,\s*", value.strip()) if isinstance(value, str) else value
)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def sqlite_url(path: Path) -> str:
    """Quoted, since SQLAlchemy cuts a path at `?` and decodes `%`."""
    return f"sqlite:///{quote(str(path.resolve()))}"


def _bucket_url(url: str) -> str:
    if not re.fullmatch(r"s3://[\w.-]+(/[\w=-][\w.=-]*)*/?", url, re.ASCII):
        raise ValueError("it must be like s3://bucket/prefix, with the keys in AWS_* variables")
    return url


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="REGIONSEEK_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    data: Path = Path("regionseek-data")
    database_url: str | None = Field(None, repr=False)
    store_url: Annotated[str, AfterValidator(_bucket_url)] | None = None
    milvus_url: str | None = Field(None, repr=False)
    milvus_token: str | None = Field(None, repr=False)

    profile: str = "standard"
    profiles: Path | None = None
    models: Path = Path("~/.cache/regionseek/models").expanduser()

    folders: Annotated[tuple[Path, ...], NoDecode, Listed] = ()
    url_networks: Annotated[tuple[IPvAnyNetwork, ...], NoDecode, Listed] = ()
    hosts: Annotated[tuple[str, ...], NoDecode, Listed] = ()
    cors_origins: Annotated[tuple[str, ...], NoDecode, Listed] = ()
    path_prefix: str = Field("", pattern=r"^(/[\w.~-]+)*$")

    describers: PositiveInt = min(cores(), 8)
    picture_seconds: PositiveFloat = 120
    url_seconds: PositiveFloat = 60
    lease_seconds: PositiveFloat = 10

    max_pixels: PositiveInt = 250_000_000
    max_file_bytes: PositiveInt = 512 * MIB
    max_upload_bytes: PositiveInt = 64 * GIB
    max_field_bytes: PositiveInt = 64 * MIB
    max_pages: PositiveInt = 5000
    max_waiting: NonNegativeInt = 64
    min_free_bytes: NonNegativeInt = 512 * MIB
    max_files: PositiveInt = 200_000

    @property
    def embedded_database(self) -> Path:
        return self.data / "regionseek.db"

    @property
    def database(self) -> str:
        return self.database_url or sqlite_url(self.embedded_database)

    @property
    def is_exposed(self) -> bool:
        """Whether it is set up to be reached from other machines, or from any web page."""
        return not is_loopback(self.host) or bool(self.hosts or self.path_prefix) or "*" in self.cors_origins

    def enforce(self, limit: str, amount: int, what: str) -> None:
        if amount > (most := getattr(self, limit)):
            raise TooLarge(f"{what} is over the limit of {most:,} (REGIONSEEK_{limit.upper()}).")
