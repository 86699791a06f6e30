"""The pretrained models of one process."""

from collections.abc import Iterable
from pathlib import Path


class Models:
    def __init__(self, folder: Path, threads: int) -> None:
        self.folder = folder
        self.threads = threads

    def fetch(self, names: Iterable[str]) -> None:
        """Makes sure that these models are on disk and ready to load, or raises `ModelUnavailable`."""
