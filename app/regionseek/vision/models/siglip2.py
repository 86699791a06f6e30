"""SigLIP 2, base size (Tschannen and others, 2025). Pictures, parts of them and texts share one space."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np
from safetensors import safe_open
from tokenizers import Padding, Tokenizer, Truncation

from regionseek.allocator import return_freed_memory
from regionseek.vision.models.graph import SIDE, Block, Graph, Node, affine
from regionseek.vision.models.model import WEIGHTS, Model

GRID = SIDE // 16
WIDTH = 768
LAYERS = 12
TEXT_LENGTH = 64
TOKENIZER = "tokenizer.json"
HALF = (0.5, 0.5, 0.5)
PROJECTIONS = ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", "self_attn.out_proj")
BLOCK = ("layer_norm1", *PROJECTIONS, "layer_norm2", "mlp.fc1", "mlp.fc2")


class Siglip2(Model):
    name = "siglip2-base"
    repository = "google/siglip2-base-patch16-224"
    revision = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
    files: ClassVar[Mapping[str, str]] = {
        WEIGHTS: "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
        TOKENIZER: "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
    }

    def see(self, square: np.ndarray) -> np.ndarray:
        """From (SIDE, SIDE, 3) uint8 RGB to tokens, (GRID, GRID, WIDTH)."""
        return self.network("vision")(square).reshape(GRID, GRID, WIDTH)

    def pool(self, tokens: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """(n, WIDTH) from the model's attention head, kept to each of (n, GRID, GRID) masks of 0 to 1."""
        bias = np.log(masks.reshape(1, 1, len(masks), -1).clip(1e-30), dtype=np.float32)
        return self.network("head")(tokens.reshape(1, -1, WIDTH), bias)[0]

    def read(self, text: str) -> np.ndarray:
        """(WIDTH,). It was trained on lower case, and on 63 tokens at most: the rest is cut off."""
        tokenizer = self.parts.get(TOKENIZER, self._tokenizer)
        lengths = {"padding": Padding(length=TEXT_LENGTH), "truncation": Truncation(TEXT_LENGTH)}
        ids = tokenizer.encode(text.lower(), encode_special_tokens=True, **lengths).ids
        # The table takes 790 MB, so it stays on disk and only these rows are read.
        with safe_open(self.folder / WEIGHTS, "numpy") as weights:
            table = weights.get_slice("text_model.embeddings.token_embedding.weight")
            tokens = np.vstack([table[row : row + 1] for row in map(int, ids)])
        return self.network("text")(tokens[None])[0, -1]

    def _tokenizer(self) -> Any:
        tokenizer = Tokenizer.from_file(self.folder / TOKENIZER).compile()
        return_freed_memory()  # Parsing its vocabulary took 190 MB more than keeping it does.
        return tokenizer

    def graphs(self) -> Iterator[tuple[str, Any]]:
        for name, build in {"vision": self._vision, "head": self._head, "text": self._text}.items():
            graph = Graph(gelu="tanh")
            yield name, graph.finished(build(graph))

    def _vision(self, graph: Graph) -> Node:
        patches = graph.patches(affine(self.tensor, "vision_model.embeddings.patch_embedding"), HALF, HALF)
        return self._tower(graph, patches, "vision_model", "post_layernorm")

    def _text(self, graph: Graph) -> Node:
        tokens = self._tower(graph, graph.input(1, TEXT_LENGTH, WIDTH), "text_model", "final_layer_norm")
        return graph.linear(tokens, affine(self.tensor, "text_model.head"))

    def _tower(self, graph: Graph, tokens: Node, tower: str, last_norm: str) -> Node:
        tokens = graph.ops.add(tokens, self.tensor(f"{tower}.embeddings.position_embedding.weight")[None])
        blocks = (
            Block(*(affine(self.tensor, f"{tower}.encoder.layers.{layer}.{name}") for name in BLOCK))
            for layer in range(LAYERS)
        )
        return graph.tower(tokens, blocks, affine(self.tensor, f"{tower}.{last_norm}"))

    def _head(self, graph: Graph) -> Node:
        """One learned probe attends to the tokens; here it does so once for each mask."""
        head = "vision_model.head"
        fused = (np.split(self.tensor(f"{head}.attention.in_proj_{part}"), 3) for part in ("weight", "bias"))
        query, key, value = zip(*fused, strict=True)
        names = ("attention.out_proj", "layernorm", "mlp.fc1", "mlp.fc2")
        mix, norm, widen, narrow = (affine(self.tensor, f"{head}.{name}") for name in names)
        block = Block(norm, query, key, value, mix, norm, widen, narrow)
        tokens, bias = graph.input(1, GRID * GRID, WIDTH), graph.input(1, 1, -1, GRID * GRID)
        zeros = graph.ops.multiply(graph.ops.reduce_max(bias, np.array([3])), np.float32(0))
        probes = graph.ops.add(graph.ops.transpose(zeros, np.array([0, 2, 1])), self.tensor(f"{head}.probe"))
        pooled = graph.attention(partial(graph.linear, probes), partial(graph.linear, tokens), block, bias)
        return graph.ops.add(pooled, graph.mlp(graph.normed(pooled, norm), block))
