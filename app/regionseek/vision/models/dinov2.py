"""DINOv2-S with registers (Oquab and others, 2023; Darcet and others, 2023)."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from PIL import Image

from regionseek.vision.models.graph import SIDE, Block, Graph, affine
from regionseek.vision.models.model import WEIGHTS, Model
from regionseek.vision.models.rotation import Affine

GRID = SIDE // 14
LAYERS = 12
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Dinov2(Model):
    name = "dinov2-small"
    repository = "facebook/dinov2-with-registers-small"
    revision = "0d9846e56b43a21fa46d7f3f5070f0506a5795a9"
    files: ClassVar[Mapping[str, str]] = {
        WEIGHTS: "78e7f952c5af83cf6da38f08ff52b062bbe00c1adf39c4c7e0361969f27abae7"
    }

    def see(self, square: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From (SIDE, SIDE, 3) uint8 RGB to the class token, (384,), and the patches', (GRID, GRID, 384)."""
        tokens = self.network("vision")(square)[0]
        return tokens[0], tokens[-GRID * GRID :].reshape(GRID, GRID, -1)

    def graphs(self) -> Iterator[tuple[str, Any]]:
        graph, positions = Graph(gelu="erf"), self.tensor("embeddings.position_embeddings")
        patches = graph.patches(
            affine(self.tensor, "embeddings.patch_embeddings.projection"), MEAN, DEVIATION
        )
        leading = (
            self.tensor("embeddings.cls_token") + positions[:, :1],
            self.tensor("embeddings.register_tokens"),
        )
        placed = graph.ops.add(patches, _shrunk(positions[0, 1:]))
        tokens = graph.ops.concat([graph.ops.constant(np.hstack(leading)), placed], 1)
        blocks = (self._block(f"encoder.layer.{layer}") for layer in range(LAYERS))
        yield "vision", graph.finished(graph.tower(tokens, blocks, affine(self.tensor, "layernorm")))

    def _block(self, prefix: str) -> Block:
        def part(name: str) -> Affine:
            return affine(self.tensor, f"{prefix}.{name}")

        def scaled(name: str, scale: str) -> Affine:
            (weight, bias), gain = part(name), self.tensor(f"{prefix}.{scale}.lambda1")
            return weight * gain[:, None], bias * gain

        return Block(
            attention_norm=part("norm1"),
            query=part("attention.attention.query"),
            key=part("attention.attention.key"),
            value=part("attention.attention.value"),
            mix=scaled("attention.output.dense", "layer_scale1"),
            mlp_norm=part("norm2"),
            widen=part("mlp.fc1"),
            narrow=scaled("mlp.fc2", "layer_scale2"),
        )


def _shrunk(positions: np.ndarray) -> np.ndarray:
    """The position embeddings of the larger grid that it was trained on, as (1, GRID * GRID, width)."""
    side = math.isqrt(len(positions))
    planes = [Image.fromarray(plane.reshape(side, side)) for plane in np.ascontiguousarray(positions.T)]
    resized = [np.asarray(plane.resize((GRID, GRID), Image.Resampling.BICUBIC)) for plane in planes]
    return np.stack(resized, axis=-1).reshape(1, GRID * GRID, -1)
