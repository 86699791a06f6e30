"""The layers of a transformer as OpenVINO operations, which multiply in int8."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from regionseek.vision.models.rotation import Affine, Rotation
from regionseek.vision.models.runtime import openvino

Node = Any
Weights = Callable[[str], np.ndarray]
"""A checkpoint's float32 tensors by name."""
Project = Callable[[Affine], Node]
"""Applies a linear layer to the tokens that it was made for."""

SIDE = 224
HEAD_WIDTH = 64
SWAP = np.array([0, 2, 1, 3])
EPSILON = 1e-6
REACH = 4
"""In standard deviations: the range at which eight bits lose least of a normal distribution."""
DELICATE_LAYERS = 1
"""These magnify faint channels, which would drown in the rounding of turned tokens."""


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
        # Not in int8: what is rounded away here, no later layer can see.
        weight = np.ascontiguousarray(kernel.transpose(0, 2, 3, 1)).reshape(len(kernel), -1)
        return self._product(standard, weight, bias)

    def finished(self, output: Node) -> Any:
        return openvino().Model([output], self.inputs)

    def linear(self, tokens: Node, layer: Affine) -> Node:
        """For tokens of any range. Weights in this pattern stay compressed, and OpenVINO then rounds the
        tokens as they come, which takes half as long again as a fixed scale.
        """
        weight, bias = layer
        low = np.minimum(weight.min(axis=1, keepdims=True), 0)
        scale = np.maximum((weight.max(axis=1, keepdims=True) - low) / 255, np.float32(1e-12))
        zero = np.rint(-low / scale)
        rounded = np.clip(np.rint(weight / scale) + zero, 0, 255)
        stored, offset = (self.ops.convert(part.astype(np.uint8), np.float32) for part in (rounded, zero))
        return self._product(tokens, self.ops.multiply(self.ops.subtract(stored, offset), scale), bias)

    def normed(self, tokens: Node, norm: Affine) -> Project:
        scaled = self.ops.multiply(self._standardised(tokens), norm[0][None, None])
        return partial(self.linear, self.ops.add(scaled, norm[1][None, None]))

    def attention(self, asking: Project, tokens: Project, block: Block, bias: Node | None = None) -> Node:
        """`bias` (1, 1, askers, tokens) is added to the logits."""
        width = len(block.mix[1])

        def heads(projected: Node) -> Node:
            shape = np.array([0, 0, width // HEAD_WIDTH, HEAD_WIDTH])
            return self.ops.transpose(self.ops.reshape(projected, shape, True), SWAP)

        attended = self.ops.scaled_dot_product_attention(
            heads(asking(block.query)), heads(tokens(block.key)), heads(tokens(block.value)), bias
        )
        joined = self.ops.reshape(self.ops.transpose(attended, SWAP), np.array([0, 0, width]), True)
        return self.linear(joined, block.mix)

    def mlp(self, tokens: Project, block: Block) -> Node:
        return self.linear(self.ops.gelu(tokens(block.widen), self.gelu), block.narrow)

    def tower(self, tokens: Node, blocks: Iterator[Block], last_norm: Affine) -> Node:
        """Pre-norm layers, and the norm after them."""
        for block in islice(blocks, DELICATE_LAYERS):
            tokens = self._layer(tokens, block, self.normed)
        turn = Rotation.of(len(last_norm[0]))
        tokens, rounded = self.ops.matmul(tokens, turn.matrix, False, False), partial(self._rounded, turn)
        for block in blocks:
            turned = replace(block, mix=turn.writing(block.mix), narrow=turn.writing(block.narrow))
            tokens = self._layer(tokens, turned, rounded)
        # Turned back in floating point, since no later layer would average out its rounding.
        return self._product(self._standardised(tokens), last_norm[0][:, None] * turn.matrix, last_norm[1])

    def _layer(self, tokens: Node, block: Block, normed: Callable[[Node, Affine], Project]) -> Node:
        project = normed(tokens, block.attention_norm)
        tokens = self.ops.add(tokens, self.attention(project, project, block))
        return self.ops.add(tokens, self.mlp(normed(tokens, block.mlp_norm), block))

    def _rounded(self, turn: Rotation, tokens: Node, norm: Affine) -> Project:
        """Turned and standardised tokens are as good as normal, so they round to int8 at a fixed scale."""
        reach = np.float32(-REACH * 128 / 127), np.float32(REACH)
        rounded = self.ops.fake_quantize(self._standardised(tokens), *reach, *reach, 256)

        def project(layer: Affine) -> Node:
            weight, bias = turn.reading(norm, layer)
            scale = np.abs(weight).max(axis=1, keepdims=True).clip(1e-12) / 127
            stored = self.ops.convert(np.rint(weight / scale).astype(np.int8), np.float32)
            return self._product(rounded, self.ops.multiply(stored, scale), bias)

        return project

    def _standardised(self, tokens: Node) -> Node:
        return self.ops.mvn(tokens, np.array([2]), True, EPSILON, "inside_sqrt")

    def _product(self, tokens: Node, weight: Node, bias: np.ndarray) -> Node:
        return self.ops.add(self.ops.matmul(tokens, weight, False, True), bias[None, None])
