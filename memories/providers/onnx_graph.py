"""Turns an XLM-RoBERTa checkpoint into an int8 ONNX graph, so that running it needs no torch.

The word table is nine tenths of the weights and a text touches a few of its rows, so it stays
outside the graph, in a file of its own.
"""

import json
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches numpy the checkpoint's bfloat16)
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file

FUSED = "com.microsoft"  # onnxruntime's own operators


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


class _Encoder:
    """Maps word vectors (batch, tokens, width) and text lengths to each text's first token."""

    def __init__(self, config: dict[str, Any], weights: dict[str, np.ndarray]) -> None:
        self.config = config
        self.weights = {name: value.astype(np.float32) for name, value in weights.items()}
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def build(self) -> onnx.ModelProto:
        # RoBERTa counts positions from just past its padding id.
        places = self.weights["embeddings.position_embeddings.weight"]
        places = places[self.config["pad_token_id"] + 1 :]
        places = places + self.weights["embeddings.token_type_embeddings.weight"][0]
        tokens = self.node("Shape", "words", start=1, end=2)
        placed = self.node("Slice", self.constant(places), self.constant(np.array([0])), tokens)
        hidden = self.normalize("words", placed, "embeddings.LayerNorm")
        for number in range(self.config["num_hidden_layers"]):
            hidden = self.layer(hidden, f"encoder.layer.{number}")
        first = self.node("Gather", hidden, self.constant(np.array(0)), axis=1)
        unit = self.node("LpNormalization", first, axis=-1)

        width = self.config["hidden_size"]
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, ["batch", "tokens", width]),
            helper.make_tensor_value_info("lengths", TensorProto.INT32, ["batch"]),
        ]
        output = helper.make_tensor_value_info(unit, TensorProto.FLOAT, ["batch", width])
        graph = helper.make_graph(self.nodes, "encoder", inputs, [output], self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def layer(self, hidden: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = self.node(
            "Attention",
            hidden,
            self.constant(np.hstack([self.weights[f"{part}.weight"].T for part in parts])),
            self.constant(np.hstack([self.weights[f"{part}.bias"] for part in parts])),
            "lengths",
            domain=FUSED,
            num_heads=self.config["num_attention_heads"],
        )
        mixed = self.dense(attended, f"{name}.attention.output.dense")
        hidden = self.normalize(hidden, mixed, f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.dense(hidden, f"{name}.intermediate.dense"), domain=FUSED)
        narrow = self.dense(wide, f"{name}.output.dense")
        return self.normalize(hidden, narrow, f"{name}.output.LayerNorm")

    def dense(self, value: str, name: str) -> str:
        product = self.node("MatMul", value, self.constant(self.weights[f"{name}.weight"].T))
        return self.node("Add", product, self.constant(self.weights[f"{name}.bias"]))

    def normalize(self, value: str, addend: str, name: str) -> str:
        return self.node(
            "LayerNormalization",
            self.node("Add", value, addend),
            self.constant(self.weights[f"{name}.weight"]),
            self.constant(self.weights[f"{name}.bias"]),
            epsilon=self.config["layer_norm_eps"],
        )

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, value: np.ndarray) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name
