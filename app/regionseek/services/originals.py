"""An image's original bytes: the service's own copy, or a file indexed in place, which is only ever read."""

import hashlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from regionseek.errors import Invalid, NotFound
from regionseek.services.service import Service
from regionseek.settings import Settings
from regionseek.storage.pictures import Content


class MissingOriginal(NotFound):
    code = "missing_original"


class UnlistedFolder(Invalid):
    code = "unlisted_folder"


@dataclass(frozen=True)
class Original:
    content: Content
    location: str | None = None
    """The URI of a file that is indexed in place."""
    stamp: str | None = None


def original(service: Service, sha256: str, location: str | None) -> bytes:
    if (data := service.store.blob(sha256)) is not None:
        return data
    if location is None:
        raise MissingOriginal("The stored original of this image is gone. Upload it again.")
    try:
        data, _ = read_in_place(service.settings, location)
    except Invalid as problem:
        raise MissingOriginal(str(problem)) from None
    if hashlib.sha256(data).hexdigest() != sha256:
        raise MissingOriginal(
            "The file has changed since it was indexed. Ingest its folder again, with replace."
        )
    return data


def is_listed(settings: Settings, real: Path) -> bool:
    """Whether a real path lies in a folder that the operator lists, and outside the service's own."""
    allowed = any(real.is_relative_to(folder.resolve()) for folder in settings.folders)
    return allowed and not real.is_relative_to(settings.data.resolve())


def listed(settings: Settings, path: Path) -> Path:
    if not is_listed(settings, real := Path(os.path.realpath(path))):
        raise UnlistedFolder("This path, or where its link leads, is not in a folder of REGIONSEEK_FOLDERS.")
    return real


def read_in_place(settings: Settings, location: str) -> tuple[bytes, str]:
    """The bytes and the stamp of the file with this URI."""
    path = listed(settings, Path(os.fsdecode(unquote_to_bytes(urlsplit(location).path))))
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise MissingOriginal("This is no longer a regular file.")
        settings.enforce("max_file_bytes", status.st_size, "The file's size in bytes")
        return path.read_bytes(), stamp(status)
    except OSError as error:
        raise MissingOriginal(f"The file cannot be read: {error.strerror}.") from None


def stamp(status: os.stat_result) -> str:
    """While this stays the same, so does the file: editors can set mtime back, but not ctime."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
