"""What lies among pictures in folders and archives without being one of them."""

from pathlib import PurePosixPath

# Previews, deleted files and resource forks, as NAS boxes, Windows and macOS leave them.
SYSTEM_FOLDERS = frozenset(
    ["@eaDir", "#recycle", "#snapshot", "@Recycle", "@Recently-Snapshot", "__MACOSX", "$RECYCLE.BIN"]
)


def is_clutter(path: str) -> bool:
    """For a path inside the folder or archive that was named, with forward slashes."""
    parts = PurePosixPath(path).parts
    return any(part in SYSTEM_FOLDERS or (part.startswith(".") and part != "..") for part in parts)
