"""What every pretrained model has: files from its makers, and graphs built from them."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from safetensors import safe_open

from regionseek.vision.models.runtime import Network

WEIGHTS = "model.safetensors"
GRAPHS = "graphs-2"
"""The folder of converted graphs. Raise its number when a graph changes, so that old ones are not loaded."""


class Once:
    """Things that are slow to make: each is made on first use, and once however many threads ask."""

    def __init__(self) -> None:
        self._made: dict[object, Any] = {}
        self._lock = threading.RLock()

    def get(self, key: object, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            with self._lock:
                if key not in self._made:
                    self._made[key] = make()
        return self._made[key]


class Model(ABC):
    name: ClassVar[str]
    repository: ClassVar[str]
    """On the Hugging Face hub."""
    revision: ClassVar[str]
    files: ClassVar[Mapping[str, str]]
    """The SHA-256 of each, by name."""

    def __init__(self, folder: Path, threads: int) -> None:
        self.folder = folder
        self.threads = threads
        self.parts = Once()

    @abstractmethod
    def graphs(self) -> Iterator[tuple[str, Any]]:
        """OpenVINO models by name, built from the weights one at a time."""

    def network(self, name: str) -> Network:
        return self.parts.get(name, lambda: Network(self.folder / GRAPHS / f"{name}.xml", self.threads))

    def tensor(self, name: str) -> np.ndarray:
        # Opened anew each time: a mapping that stayed open would keep every page it has read resident.
        with safe_open(self.folder / WEIGHTS, "numpy") as weights:
            return weights.get_tensor(name)
