"""An image's original bytes: the service's own copy, or a file indexed in place, which is only ever read."""

import hashlib
import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from regionseek.errors import Invalid, NotFound, Problem, TooLarge, Unavailable
from regionseek.services.service import Service
from regionseek.settings import Settings
from regionseek.storage.pictures import Content


class MissingOriginal(NotFound):
    code = "missing_original"


class UnmountedFolder(Unavailable):
    """The fault of this machine and not of the file, so a job waits for another worker."""

    code = "unmounted_folder"


class UnlistedFolder(Invalid):
    code = "unlisted_folder"


@dataclass(frozen=True)
class Original:
    content: Content
    location: str | None = None
    """The URI of a file that is indexed in place."""
    stamp: str | None = None


def original(service: Service, sha256: str, location: str | None) -> bytes:
    missing: Problem = MissingOriginal("The stored original of this image is gone. Upload it again.")
    if location is not None:
        try:
            return _unchanged(service.settings, sha256, location)
        except (MissingOriginal, UnmountedFolder) as problem:
            # The same bytes may have been uploaded too.
            missing = problem
    if (data := service.store.blob(sha256)) is None:
        raise missing
    return data


def _unchanged(settings: Settings, sha256: str, location: str) -> bytes:
    try:
        data, _ = read_in_place(settings, location)
    except (Invalid, TooLarge) as problem:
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
    named = Path(os.fsdecode(unquote_to_bytes(urlsplit(location).path)))
    if settings.store_url and not _is_mounted(settings, named):
        raise UnmountedFolder(
            "A machine of the service lacks this file's folder. Mount it at the same path on each, "
            "and list it in REGIONSEEK_FOLDERS."
        )
    path = listed(settings, named)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise MissingOriginal("This is no longer a regular file.")
        settings.enforce("max_file_bytes", status.st_size, "The file's size in bytes")
        return path.read_bytes(), stamp(status)
    except OSError as error:
        raise MissingOriginal(f"The file cannot be read: {error.strerror}.") from None


def _is_mounted(settings: Settings, path: Path) -> bool:
    """A mount point without its disk is empty."""
    for folder in settings.folders:
        with suppress(OSError), os.scandir(folder) as entries:
            if path.is_relative_to(folder.resolve()) and any(entries):
                return True
    return False


def stamp(status: os.stat_result) -> str:
    """While this stays the same, so does the file: editors can set mtime back, but not ctime."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
