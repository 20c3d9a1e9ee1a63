"""The local reader's encoder: a DeBERTa-v3 checkpoint, with our adapters, as an ONNX graph."""

import json
import math
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper
from safetensors.numpy import load_file

from memories.providers.graphs.builder import FUSED, GraphBuilder
from memories.providers.reader_format import MAX_TOKENS, SCREENING_LAYERS

#: Weights and activations are rounded to 8 bits in blocks of this many. One scale for a whole
#: matrix would not do: a few of DeBERTa's activations are far larger than the rest.
BLOCK = 128
WORDS = "embeddings.word_embeddings.weight"


def base_weights(checkpoint: Path) -> dict[str, np.ndarray]:
    stored = load_file(checkpoint / "model.safetensors")
    return {name.removeprefix("deberta."): value for name, value in stored.items()}


def convert(
    checkpoint: Path, trained: dict[str, np.ndarray], *, lower: Path, upper: Path, words: Path
) -> None:
    """Writes the layers up to the screen as one graph, and the rest as another.

    `trained` holds two low-rank matrices for each dense layer, and the small weights whole.
    """
    config = json.loads((checkpoint / "config.json").read_text())
    weights = base_weights(checkpoint)
    np.save(words, weights.pop(WORDS))
    weights |= {name: value for name, value in trained.items() if name in weights}
    for name in (name.removesuffix(".up") for name in trained if name.endswith(".up")):
        up, down = (trained[f"{name}.{part}"].astype(np.float32) for part in ("up", "down"))
        weights[f"{name}.weight"] = weights[f"{name}.weight"] + up @ down
    layers = range(config["num_hidden_layers"])
    for path, some in ((lower, layers[:SCREENING_LAYERS]), (upper, layers[SCREENING_LAYERS:])):
        onnx.save(_Encoder(config, weights).build(some), path)


class _Encoder(GraphBuilder):
    """Maps one text's word vectors or hidden states (tokens, width) to the next hidden states."""

    def build(self, layers: range) -> onnx.ModelProto:
        self.heads = self.config["num_attention_heads"]
        # Row n of the table stands for a distance of n - middle tokens. Up to half the middle,
        # every distance has a row of its own, and no text of ours is longer.
        middle = self.config["position_buckets"]
        assert middle // 2 >= MAX_TOKENS
        table = self.weights["encoder.rel_embeddings.weight"]
        table = table[middle - MAX_TOKENS : middle + MAX_TOKENS]
        table = (table - table.mean(1, keepdims=True)) / table.std(1, keepdims=True)
        scale, shift = (self.weights[f"encoder.LayerNorm.{part}"] for part in ("weight", "bias"))
        self.distances = table * scale + shift

        tokens, centre = self.node("Shape", "input", end=1), self.integers(MAX_TOKENS)
        self.window = (self.node("Sub", centre, tokens), self.node("Add", centre, tokens))
        count = self.node("Squeeze", tokens)
        places = self.node("Range", self.constant(np.array(0)), count, self.constant(np.array(1)))
        apart = self.node("Sub", self.node("Unsqueeze", places, self.integers(1)), places)
        shape = self.node("Concat", self.integers(self.heads), tokens, tokens, axis=0)
        self.from_query = self.node("Expand", self.node("Add", apart, count), shape)
        self.from_key = self.node("Transpose", self.from_query, perm=[0, 2, 1])

        hidden = "input" if layers.start else self.normalize("input", "embeddings.LayerNorm")
        for number in layers:
            hidden = self.layer(hidden, f"encoder.layer.{number}")
        size = ["tokens", self.config["hidden_size"]]
        given, output = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, size)
            for name in ("input", hidden)
        )
        return self.finish([given], output)

    def layer(self, hidden: str, name: str) -> str:
        attended = self.attention(hidden, f"{name}.attention.self")
        mixed = self.node("Add", hidden, self.dense(attended, f"{name}.attention.output.dense"))
        hidden = self.normalize(mixed, f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.dense(hidden, f"{name}.intermediate.dense"), domain=FUSED)
        narrow = self.node("Add", hidden, self.dense(wide, f"{name}.output.dense"))
        return self.normalize(narrow, f"{name}.output.LayerNorm")

    def attention(self, hidden: str, name: str) -> str:
        """DeBERTa scores two tokens by their contents, and by each one's content and distance."""
        query, key, value = (
            self.by_head(self.dense(hidden, f"{name}.{part}_proj"))
            for part in ("query", "key", "value")
        )
        by_key = self.by_distance(key, f"{name}.query_proj", self.from_key)
        scores = self.node(
            "Sum",
            self.node("MatMul", query, self.node("Transpose", key, perm=[0, 2, 1])),
            self.by_distance(query, f"{name}.key_proj", self.from_query),
            self.node("Transpose", by_key, perm=[0, 2, 1]),
        )
        spread = math.sqrt(3 * self.config["hidden_size"] / self.heads)
        scaled = self.node("Mul", scores, self.constant(np.array(1 / spread, np.float32)))
        mixed = self.node("MatMul", self.node("Softmax", scaled), value)
        by_token = self.node("Transpose", mixed, perm=[1, 0, 2])
        return self.node("Reshape", by_token, self.integers(0, -1))

    def by_distance(self, content: str, projection: str, rows: str) -> str:
        weight, bias = (self.weights[f"{projection}.{part}"] for part in ("weight", "bias"))
        table = (self.distances @ weight.T + bias).reshape(len(self.distances), self.heads, -1)
        whole = self.constant(table.transpose(1, 2, 0))
        needed = self.node("Slice", whole, *self.window, self.integers(2))
        return self.node("GatherElements", self.node("MatMul", content, needed), rows, axis=2)

    def by_head(self, value: str) -> str:
        split = self.node("Reshape", value, self.integers(0, self.heads, -1))
        return self.node("Transpose", split, perm=[1, 0, 2])

    def dense(self, value: str, name: str) -> str:
        weight = self.weights[f"{name}.weight"]
        blocks = weight.reshape(len(weight), -1, BLOCK)
        steps = np.abs(blocks).max(2, keepdims=True) / 127
        product = self.node(
            "MatMulNBits",
            value,
            self.constant((np.rint(blocks / steps) + 128).astype(np.uint8)),
            self.constant(steps.ravel()),
            domain=FUSED,
            N=weight.shape[0],
            K=weight.shape[1],
            bits=8,
            block_size=BLOCK,
            accuracy_level=4,  # multiply in 8 bits too
        )
        return self.node("Add", product, self.constant(self.weights[f"{name}.bias"]))

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))
