"""Everything an operator can set, each as a `REGIONSEEK_*` variable."""

import os
from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from regionseek.errors import TooLarge

MIB = 1 << 20
GIB = 1 << 30


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="REGIONSEEK_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    data: Path = Path("regionseek-data")
    database_url: str | None = None

    profile: str = "classic"
    profiles: Path | None = None
    models: Path = Path("~/.cache/regionseek/models").expanduser()

    describers: PositiveInt = min(cores(), 8)
    picture_seconds: PositiveFloat = 120
    lease_seconds: PositiveFloat = 10

    max_pixels: PositiveInt = 250_000_000
    max_file_bytes: PositiveInt = 512 * MIB
    max_upload_bytes: PositiveInt = 64 * GIB
    max_field_bytes: PositiveInt = 64 * MIB
    max_files: PositiveInt = 200_000

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.data.resolve() / 'regionseek.db'}"

    def enforce(self, limit: str, amount: int, what: str) -> None:
        if amount > (most := getattr(self, limit)):
            raise TooLarge(f"{what} is over the limit of {most:,} (REGIONSEEK_{limit.upper()}).")
