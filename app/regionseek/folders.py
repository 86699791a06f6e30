"""Walking a folder of pictures, alike for the command line and for the service."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Literal
from unicodedata import normalize

# Previews, deleted files and resource forks, as NAS boxes, Windows and macOS leave them.
SYSTEM_FOLDERS = frozenset(
    ["@eaDir", "#recycle", "#snapshot", "@Recycle", "@Recently-Snapshot", "__MACOSX", "$RECYCLE.BIN"]
)

MayEnter = Callable[[Path], bool]


@dataclass(frozen=True)
class Found:
    """A file, or, unless its kind is `file`, perhaps a folder that was not entered."""

    name: str
    """Its path below the root, with forward slashes."""
    location: str
    kind: Literal["file", "clutter", "excluded", "unreadable"]

    @cached_property
    def path(self) -> Path:
        """Made on demand, since it takes longer than finding the file."""
        return Path(self.location)


def is_clutter(name: str) -> bool:
    """Whether this path in a folder or an archive is a system's own, or hidden."""
    parts = name.split("/")
    return any(part in SYSTEM_FOLDERS or (part.startswith(".") and part not in (".", "..")) for part in parts)


def is_excluded(name: str, globs: Sequence[str]) -> bool:
    """A glob may match the path below the root, a folder on the way, or the last part of either."""
    if not globs:
        return False
    name, globs = normalize("NFC", name), [normalize("NFC", glob) for glob in globs]
    paths = [PurePosixPath(name), *PurePosixPath(name).parents[:-1]]
    patterns = [glob.removeprefix("./").removeprefix("**/").rstrip("/") for glob in globs]
    return any(
        fnmatchcase(str(path), pattern) or fnmatchcase(str(path), f"*/{pattern}")
        for path in paths
        for pattern in patterns
    )


def walk(root: Path, exclude: Sequence[str] = (), may_enter: MayEnter = lambda _: True) -> Iterator[Found]:
    """In order of name. Links are followed, but not back into a folder on the way to them."""
    return _walk(root, "", exclude, may_enter, frozenset())


def _walk(
    folder: Path, prefix: str, exclude: Sequence[str], may_enter: MayEnter, above: frozenset[Path]
) -> Iterator[Found]:
    try:
        real = folder.resolve()
        if not may_enter(real):
            raise PermissionError
        entries = [] if real in above else sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield Found(prefix.rstrip("/"), str(folder), "unreadable")
        return
    for entry in entries:
        name, path = prefix + entry.name, entry.path
        if is_excluded(name, exclude):
            yield Found(name, path, "excluded")
        elif is_clutter(entry.name):
            yield Found(name, path, "clutter")
        elif _holds(entry.is_dir):
            yield from _walk(Path(path), f"{name}/", exclude, may_enter, above | {real})
        else:
            yield Found(name, path, "file" if _holds(entry.is_file) else "unreadable")


def _holds(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except OSError:
        return False
