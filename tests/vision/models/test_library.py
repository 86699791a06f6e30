import hashlib
from concurrent.futures import ThreadPoolExecutor
from typing import ClassVar

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save

from regionseek.errors import ModelUnavailable, UnknownChoice
from regionseek.vision.models.graph import Graph, affine
from regionseek.vision.models.library import MODELS, Models
from regionseek.vision.models.model import WEIGHTS, Model

FILE = save({"layer.weight": 2 * np.eye(4, dtype=np.float32), "layer.bias": np.ones(4, np.float32)})


class Doubler(Model):
    name, repository, revision = "doubler", "makers/doubler", "abc"
    files: ClassVar = {WEIGHTS: hashlib.sha256(FILE).hexdigest()}

    def graphs(self):
        graph = Graph(gelu="erf")
        yield "only", graph.finished(graph.linear(graph.input(1, 1, 4), affine(self.tensor, "layer")))


@pytest.fixture(autouse=True)
def downloads(monkeypatch):
    """Stands in for the hub, and lists what it was asked for."""
    asked = []

    def download(repository, name, revision, local_dir):
        asked.append((repository, name, revision))
        (local_dir / name).write_bytes(FILE)

    monkeypatch.setitem(MODELS, Doubler.name, Doubler)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return asked


def fetched_and_works(folder):
    models = Models(folder, threads=1)
    models.fetch([Doubler.name])
    return np.allclose(models.load(Doubler).network("only")(np.ones((1, 1, 4), np.float32)), 3, atol=0.05)


def test_a_model_is_downloaded_once_however_many_ask_at_once(tmp_path, downloads):
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(fetched_and_works, [tmp_path] * 4))
    assert downloads == [("makers/doubler", WEIGHTS, "abc")]


def test_files_that_the_user_put_there_need_no_network(tmp_path, downloads):
    (tmp_path / "doubler").mkdir()
    (tmp_path / "doubler" / WEIGHTS).write_bytes(FILE)
    assert fetched_and_works(tmp_path)
    assert not downloads


def test_a_truncated_file_is_named(tmp_path):
    (tmp_path / "doubler").mkdir()
    (tmp_path / "doubler" / WEIGHTS).write_bytes(FILE[:-8])
    with pytest.raises(ModelUnavailable, match=f"{WEIGHTS} is damaged"):
        fetched_and_works(tmp_path)


def test_a_failed_download_says_what_to_do_and_a_later_one_works(tmp_path, monkeypatch):
    def offline(*arguments, **options):
        raise RuntimeError("no route")

    with monkeypatch.context() as patch:
        patch.setattr(huggingface_hub, "hf_hub_download", offline)
        with pytest.raises(ModelUnavailable, match=r"no route.*regionseek models pull.*REGIONSEEK_MODELS"):
            fetched_and_works(tmp_path)
    assert fetched_and_works(tmp_path)


def test_a_conversion_that_was_cut_short_is_never_loaded_and_is_done_again(tmp_path, monkeypatch):
    def cut_short(self, graphs=Doubler.graphs):
        yield from graphs(self)
        raise OSError("disk full")

    with monkeypatch.context() as patch:
        patch.setattr(Doubler, "graphs", cut_short)
        with pytest.raises(ModelUnavailable, match="disk full"):
            fetched_and_works(tmp_path)
    with pytest.raises(ModelUnavailable, match="not in"):
        Models(tmp_path, threads=1).load(Doubler)
    assert fetched_and_works(tmp_path)


def test_an_unknown_name_lists_the_models(tmp_path):
    with pytest.raises(UnknownChoice, match="dinov2-small, siglip2-base"):
        Models(tmp_path, threads=1).fetch(["resnet"])
