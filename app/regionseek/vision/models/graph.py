"""The layers of a transformer as OpenVINO operations, with weights rounded to int8."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from regionseek.vision.models.runtime import openvino

Node = Any
Weights = Callable[[str], np.ndarray]
"""A checkpoint's float32 tensors by name."""
Affine = tuple[np.ndarray, np.ndarray]
"""A weight and a bias."""

SIDE = 224
HEAD_WIDTH = 64
SWAP = np.array([0, 2, 1, 3])
EPSILON = 1e-6


@dataclass(frozen=True)
class Block:
    """The weights of one pre-norm transformer layer."""

    attention_norm: Affine
    query: Affine
    key: Affine
    value: Affine
    mix: Affine
    mlp_norm: Affine
    widen: Affine
    narrow: Affine


def affine(weights: Weights, name: str) -> Affine:
    return weights(f"{name}.weight"), weights(f"{name}.bias")


class Graph:
    """Builds one network. Tokens are (1, n, width)."""

    def __init__(self, gelu: str) -> None:
        self.ops = openvino().opset13
        self.gelu = gelu
        self.inputs: list[Node] = []

    def input(self, *shape: int, dtype: type = np.float32) -> Node:
        """A size of -1 may differ from call to call."""
        self.inputs.append(self.ops.parameter(list(shape), dtype))
        return self.inputs[-1]

    def patches(self, layer: Affine, mean: Sequence[float], deviation: Sequence[float]) -> Node:
        """An input of (SIDE, SIDE, 3) uint8 RGB, standardised, cut up and embedded, row by row."""
        kernel, bias = layer
        patch = kernel.shape[-1]
        grid = SIDE // patch
        pixels = self.ops.convert(self.input(SIDE, SIDE, 3, dtype=np.uint8), np.float32)
        cut = self.ops.reshape(pixels, np.array([grid, patch, grid, patch * 3]), False)
        rows = self.ops.reshape(self.ops.transpose(cut, SWAP), np.array([1, grid * grid, -1]), False)
        shift, scale = (np.tile(255 * np.array(each, np.float32), patch**2) for each in (mean, deviation))
        standard = self.ops.divide(self.ops.subtract(rows, shift), scale)
        # Left in float32: what is rounded away here, no later layer can see.
        weight = np.ascontiguousarray(kernel.transpose(0, 2, 3, 1)).reshape(len(kernel), -1)
        return self.ops.add(self.ops.matmul(standard, weight, False, True), bias[None, None])

    def finished(self, output: Node) -> Any:
        return openvino().Model([output], self.inputs)

    def linear(self, tokens: Node, layer: Affine) -> Node:
        """Each row of the weight has its own scale and zero, a pattern that OpenVINO keeps compressed."""
        weight, bias = layer
        low = np.minimum(weight.min(axis=1, keepdims=True), 0)
        scale = np.maximum((weight.max(axis=1, keepdims=True) - low) / 255, np.float32(1e-12))
        zero = np.rint(-low / scale)
        rounded = np.clip(np.rint(weight / scale) + zero, 0, 255)
        stored, offset = (self.ops.convert(part.astype(np.uint8), np.float32) for part in (rounded, zero))
        restored = self.ops.multiply(self.ops.subtract(stored, offset), scale)
        return self.ops.add(self.ops.matmul(tokens, restored, False, True), bias[None, None])

    def norm(self, tokens: Node, layer: Affine) -> Node:
        standard = self.ops.mvn(tokens, np.array([2]), True, EPSILON, "inside_sqrt")
        return self.ops.add(self.ops.multiply(standard, layer[0][None, None]), layer[1][None, None])

    def attention(self, asking: Node, tokens: Node, block: Block, bias: Node | None = None) -> Node:
        """`bias` (1, 1, askers, tokens) is added to the logits."""
        width = len(block.mix[1])

        def heads(source: Node, layer: Affine) -> Node:
            shape = np.array([0, 0, width // HEAD_WIDTH, HEAD_WIDTH])
            return self.ops.transpose(self.ops.reshape(self.linear(source, layer), shape, True), SWAP)

        attended = self.ops.scaled_dot_product_attention(
            heads(asking, block.query), heads(tokens, block.key), heads(tokens, block.value), bias
        )
        joined = self.ops.reshape(self.ops.transpose(attended, SWAP), np.array([0, 0, width]), True)
        return self.linear(joined, block.mix)

    def mlp(self, tokens: Node, block: Block) -> Node:
        """With its residual connection."""
        hidden = self.ops.gelu(self.linear(self.norm(tokens, block.mlp_norm), block.widen), self.gelu)
        return self.ops.add(tokens, self.linear(hidden, block.narrow))

    def layer(self, tokens: Node, block: Block) -> Node:
        normed = self.norm(tokens, block.attention_norm)
        return self.mlp(self.ops.add(tokens, self.attention(normed, normed, block)), block)
