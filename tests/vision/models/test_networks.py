"""golden.json holds every eighth number that the transformers library gives for these inputs, in float32."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
from scipy.special import erf, softmax
from skimage import data

from regionseek.values import unit
from regionseek.vision.models.dinov2 import Dinov2
from regionseek.vision.models.graph import Block, Graph
from regionseek.vision.models.library import MODELS
from regionseek.vision.models.runtime import Network, openvino
from regionseek.vision.models.siglip2 import Siglip2

GOLDEN = json.loads(Path(__file__).with_name("golden.json").read_text())
SQUARE = np.ascontiguousarray(data.astronaut()[16:464:2, 16:464:2])


def agrees(vector, name):
    golden = np.array(GOLDEN[name])
    return np.linalg.norm(vector[::8] - golden) < 0.1 * np.linalg.norm(golden)


@pytest.fixture(scope="module")
def fetched(models):
    models.fetch(MODELS)
    return models


def test_dinov2_gives_its_makers_tokens(fetched):
    class_token, tokens = fetched.load(Dinov2).see(SQUARE)
    assert agrees(class_token, "dinov2 class token")
    assert agrees(tokens[3, 9], "dinov2 token at row 3, column 9")
    assert not agrees(tokens[9, 3], "dinov2 token at row 3, column 9")


def test_siglip2_pools_a_mask_as_its_head_would_pool_those_tokens_alone(fetched):
    siglip, masks = fetched.load(Siglip2), np.ones((2, 14, 14), np.float32)
    masks[1, 7:] = 0
    whole, top = siglip.pool(siglip.see(SQUARE), masks)
    assert agrees(whole, "siglip2 picture")
    assert agrees(top, "siglip2 top half")
    assert not agrees(whole, "siglip2 top half")


def test_siglip2_reads_any_script_in_any_case_and_cuts_a_long_text(fetched):
    assert agrees(fetched.load(Siglip2).read("An ASTRONAUT, naïve 宇宙"), "siglip2 text")
    assert agrees(fetched.load(Siglip2).read("red cat " * 50), "siglip2 long text")


def test_threads_get_their_own_answers(fetched):
    dino, squares = fetched.load(Dinov2), [SQUARE, 255 - SQUARE] * 2
    with ThreadPoolExecutor(4) as threads:
        together = [class_token for class_token, _ in threads.map(dino.see, squares)]
    assert np.array_equal(together, [dino.see(square)[0] for square in squares])


def test_a_tower_in_int8_is_the_textbook_tower_though_one_channel_stands_out(tmp_path):
    rng = np.random.default_rng(0)

    def random(*shape):
        return (rng.normal(size=shape) / shape[-1] ** 0.5).astype(np.float32)

    def random_block():
        layers = [(random(128, 128), random(128)) for _ in range(6)]
        return Block((1 + random(128), random(128)), *layers[:4], (1 + random(128), random(128)), *layers[4:])

    def linear(tokens, layer):
        return tokens @ layer[0].T + layer[1]

    def norm(tokens, layer):
        return unit(tokens - tokens.mean(axis=1, keepdims=True)) * 128**0.5 * layer[0] + layer[1]

    def layer(tokens, block):
        normed = norm(tokens, block.attention_norm)
        query, key, value = (
            linear(normed, each).reshape(5, 2, 64) for each in (block.query, block.key, block.value)
        )
        weights = softmax(np.einsum("ihd,jhd->hij", query, key) / 8, axis=2)
        mixed = tokens + linear(np.einsum("hij,jhd->ihd", weights, value).reshape(5, 128), block.mix)
        wide = linear(norm(mixed, block.mlp_norm), block.widen)
        return mixed + linear(wide * (1 + erf(wide / 2**0.5)) / 2, block.narrow)

    blocks, last, tokens = (
        [random_block() for _ in range(3)],
        (1 + random(128), random(128)),
        10 * random(5, 128),
    )
    tokens[:, 7] = 40
    graph = Graph(gelu="erf")
    tower = graph.tower(graph.input(1, 5, 128), iter(blocks), last)
    openvino().save_model(graph.finished(tower), tmp_path / "tower.xml")
    found = Network(tmp_path / "tower.xml", threads=1)(tokens[None])[0]
    assert np.allclose(found, norm(reduce(layer, blocks, tokens), last), atol=0.1)


def test_openvino_is_imported_only_when_needed_and_never_with_its_telemetry(tmp_path):
    script = """
import sys
import regionseek.profiles.profile
assert "openvino" not in sys.modules
from regionseek.vision.models.runtime import openvino
openvino().Core().available_devices
loaded = [name for name, module in sys.modules.items() if module and ("telemetry" in name or ".ovc" in name)]
assert not [name for name in loaded if "openvino" in name], loaded
"""
    subprocess.run([sys.executable, "-c", script], check=True, env={"HOME": str(tmp_path)})
    assert not list(tmp_path.iterdir())
