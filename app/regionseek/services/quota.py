"""What one ingest may bring: so many files, and so many bytes when they are unpacked."""

from collections.abc import Sequence
from dataclasses import dataclass

from regionseek.services import archives
from regionseek.services.archives import File
from regionseek.settings import Settings


@dataclass
class Quota:
    settings: Settings
    files: int = 0
    size: int = 0

    def check(self, files: int, unpacked: int = 0) -> None:
        """That there is room for this much more."""
        self.settings.enforce("max_files", self.files + files, "The number of files")
        self.settings.enforce(
            "max_upload_bytes", self.size + unpacked, "The archives' unpacked size in bytes"
        )

    def take(self, files: int, unpacked: int = 0) -> None:
        self.check(files, unpacked)
        self.files += files
        self.size += unpacked


def foresee(settings: Settings, files: Sequence[File], urls: Sequence[str]) -> None:
    """Refuses a request that is over a limit before any of it is stored."""
    quota = Quota(settings)
    quota.take(len(files) + len(urls))
    for file in files:
        with file.open() as stream:
            if archives.is_archive(stream.read(archives.HEAD_BYTES)):
                quota.take(*archives.census(stream, quota.check))
