"""The embedding model: an XLM-RoBERTa checkpoint as an int8 ONNX graph.

The word table is nine tenths of the weights and a text touches a few of its rows, so it stays
outside the graph, in a file of its own.
"""

import json
from pathlib import Path

import ml_dtypes  # noqa: F401  (teaches numpy the checkpoint's bfloat16)
import numpy as np
import onnx
from onnx import TensorProto, helper
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file

from memories.providers.graphs.builder import FUSED, GraphBuilder


def convert(checkpoint: Path, *, graph: Path, words: Path) -> None:
    config = json.loads((checkpoint / "config.json").read_text())
    weights = load_file(checkpoint / "model.safetensors")
    np.save(words, weights.pop("embeddings.word_embeddings.weight").astype(np.float16))
    quantize_dynamic(
        _Encoder(config, weights).build(),
        graph,
        op_types_to_quantize=["MatMul", "Attention"],
        per_channel=True,
        # Seven-bit weights cannot overflow on processors that lack VNNI.
        reduce_range=True,
        extra_options={"DefaultTensorType": TensorProto.FLOAT},
    )


class _Encoder(GraphBuilder):
    """Maps word vectors (batch, tokens, width) and text lengths to each text's first token."""

    def build(self) -> onnx.ModelProto:
        # RoBERTa counts positions from just past its padding id.
        places = self.weights["embeddings.position_embeddings.weight"]
        places = places[self.config["pad_token_id"] + 1 :]
        places = places + self.weights["embeddings.token_type_embeddings.weight"][0]
        tokens = self.node("Shape", "words", start=1, end=2)
        placed = self.node("Slice", self.constant(places), self.constant(np.array([0])), tokens)
        hidden = self.normalize(self.node("Add", "words", placed), "embeddings.LayerNorm")
        *lower, top = (f"encoder.layer.{n}" for n in range(self.config["num_hidden_layers"]))
        for name in lower:
            hidden = self.mix(hidden, self.attention(hidden, name), name)
        # Only the first token is wanted, so the top layer has no more work to do on the others.
        first, attended = (
            self.node("Gather", value, self.constant(np.array(0)), axis=1)
            for value in (hidden, self.attention(hidden, top))
        )
        unit = self.node("LpNormalization", self.mix(first, attended, top), axis=-1)

        width = self.config["hidden_size"]
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, ["batch", "tokens", width]),
            helper.make_tensor_value_info("lengths", TensorProto.INT32, ["batch"]),
        ]
        output = helper.make_tensor_value_info(unit, TensorProto.FLOAT, ["batch", width])
        return self.finish(inputs, output)

    def attention(self, hidden: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        return self.node(
            "Attention",
            hidden,
            self.constant(np.hstack([self.weights[f"{part}.weight"].T for part in parts])),
            self.constant(np.hstack([self.weights[f"{part}.bias"] for part in parts])),
            "lengths",
            domain=FUSED,
            num_heads=self.config["num_attention_heads"],
        )

    def mix(self, hidden: str, attended: str, name: str) -> str:
        """The rest of a layer, which treats each token by itself."""
        mixed = self.dense(attended, f"{name}.attention.output.dense")
        hidden = self.normalize(
            self.node("Add", hidden, mixed), f"{name}.attention.output.LayerNorm"
        )
        wide = self.node("Gelu", self.dense(hidden, f"{name}.intermediate.dense"), domain=FUSED)
        narrow = self.dense(wide, f"{name}.output.dense")
        return self.normalize(self.node("Add", hidden, narrow), f"{name}.output.LayerNorm")

    def dense(self, value: str, name: str) -> str:
        product = self.node("MatMul", value, self.constant(self.weights[f"{name}.weight"].T))
        return self.node("Add", product, self.constant(self.weights[f"{name}.bias"]))
