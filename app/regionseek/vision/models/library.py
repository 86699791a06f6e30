"""The pretrained models of one process."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from regionseek.errors import ModelUnavailable, UnknownChoice
from regionseek.vision.models.dinov2 import Dinov2
from regionseek.vision.models.model import GRAPHS, Model, Once
from regionseek.vision.models.runtime import openvino
from regionseek.vision.models.siglip2 import Siglip2

MODELS: dict[str, type[Model]] = {kind.name: kind for kind in (Dinov2, Siglip2)}
REMEDY = "Run `regionseek models pull` on a machine that is online, and name its folder in REGIONSEEK_MODELS."

M = TypeVar("M", bound=Model)


class Models:
    """Each model has a folder under `folder`, with its makers' files and the graphs converted from them."""

    def __init__(self, folder: Path, threads: int) -> None:
        self.folder = folder
        self.threads = threads
        self._loaded = Once()

    def fetch(self, names: Iterable[str]) -> None:
        """Makes sure that these models are on disk and ready to load, or raises `ModelUnavailable`.

        It writes nothing and uses no network when they are. Any number of processes may call it at once.
        """
        for name in names:
            if name not in MODELS:
                raise UnknownChoice.among("model", name, MODELS)
            model = MODELS[name](self.folder / name, self.threads)
            if _is_ready(model):
                continue
            try:
                _prepare(model)
            except OSError as error:
                raise ModelUnavailable(f"Cannot put {name} in {model.folder}: {error}. {REMEDY}") from error

    def load(self, kind: type[M]) -> M:
        """Never downloads, since a search must not wait for that."""

        def opened() -> M:
            model = kind(self.folder / kind.name, self.threads)
            if not _is_ready(model):
                raise ModelUnavailable(f"The model {kind.name} is not in {self.folder} yet. {REMEDY}")
            return model

        return self._loaded.get(kind, opened)


def _is_ready(model: Model) -> bool:
    return all((model.folder / part).exists() for part in (GRAPHS, *model.files))


def _prepare(model: Model) -> None:
    model.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(model.folder / ".lock"):
        if _is_ready(model):
            return
        for name, digest in model.files.items():
            if not (model.folder / name).exists():
                _download(model, name)
            _check(model.folder / name, digest)
        if not (model.folder / GRAPHS).exists():
            _convert(model)


def _download(model: Model, name: str) -> None:
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(model.repository, name, revision=model.revision, local_dir=model.folder)
    except Exception as error:  # The client's errors, and those of its two transports, share no base.
        raise ModelUnavailable(f"Cannot download {name} of {model.repository}: {error} {REMEDY}") from error


def _check(path: Path, digest: str) -> None:
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != digest:
            raise ModelUnavailable(f"{path} is damaged, or of another revision. Delete it. {REMEDY}")


def _convert(model: Model) -> None:
    """The graphs appear all at once, so a crash leaves nothing that looks finished."""
    draft = model.folder / "converting"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    for name, graph in model.graphs():
        openvino().save_model(graph, draft / f"{name}.xml", compress_to_fp16=False)
    for path in draft.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    draft.rename(model.folder / GRAPHS)
