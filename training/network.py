"""DeBERTa-v3 with low-rank adapters and the reader's three heads, in torch.

memories/providers/graphs/deberta.py builds the same encoder for onnxruntime.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from memories.providers.graphs.deberta import WORDS
from memories.providers.reader_format import (
    SCREENING_LAYERS,
    ClauseKind,
    ClauseTrait,
    PairLabel,
    Passage,
)

RANK = 64
#: What an adapter's output is multiplied by.
ADAPTER_SCALE = 2.0


class Network:
    def __init__(self, config: dict[str, Any], base: dict[str, np.ndarray], dtype: torch.dtype):
        self.config, self.dtype = config, dtype
        self.frozen: dict[str, Tensor] = {}
        #: By the names that they are saved under.
        self.trained: dict[str, Tensor] = {}
        for name, value in base.items():
            if name == WORDS or "rel_embeddings" in name:
                self.frozen[name] = torch.from_numpy(value)
            elif name.startswith("encoder.") and value.ndim == 2:
                self.frozen[name] = torch.from_numpy(value).to(dtype)
                layer = name.removesuffix(".weight")
                self.trained[f"{layer}.down"] = _random(RANK, value.shape[1])
                self.trained[f"{layer}.up"] = torch.zeros(value.shape[0], RANK)
            elif name.startswith(("encoder.", "embeddings.LayerNorm")):
                self.trained[name] = torch.from_numpy(value).float()
        width = config["hidden_size"]
        heads = {
            "clause": (len(ClauseKind) + len(ClauseTrait), 2 * width),
            "pair": (len(PairLabel), 4 * width),
            "screen": (1, 4 * width),
        }
        for head, (outputs, inputs) in heads.items():
            self.trained[f"head.{head}.weight"] = torch.zeros(outputs, inputs)
            self.trained[f"head.{head}.bias"] = torch.zeros(outputs)
        self.trained = {name: nn.Parameter(value) for name, value in self.trained.items()}

    def export(self) -> dict[str, np.ndarray]:
        return {
            name: (value * (ADAPTER_SCALE if name.endswith(".up") else 1)).detach().half().numpy()
            for name, value in self.trained.items()
        }

    def load(self, exported: dict[str, np.ndarray]) -> None:
        for name, value in self.trained.items():
            scale = ADAPTER_SCALE if name.endswith(".up") else 1
            value.data = torch.from_numpy(exported[name]).float() / scale

    def clauses(self, passages: Sequence[Passage], tokens: Tensor) -> Tensor:
        """A row of logits for each clause of each passage, in order."""
        hidden = self._encode(tokens)[-1]
        means = _pooling(passages, tokens) @ hidden
        where = [(n, k, s[0]) for n, p in enumerate(passages) for k, s in enumerate(p.spans)]
        rows, places, starts = torch.tensor(where).T
        return self._head("clause", torch.cat([means[rows, places], hidden[rows, starts]], 1))

    def pairs(self, passages: Sequence[Passage], tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of each pair's labels, and the screen's logit that it is not compatible."""
        states, pooling = self._encode(tokens), _pooling(passages, tokens)

        def features(hidden: Tensor) -> Tensor:
            earlier, later = (pooling @ hidden).unbind(1)
            return torch.cat([hidden[:, 0], earlier, later, earlier * later], 1)

        screen = self._head("screen", features(states[SCREENING_LAYERS]))
        return self._head("pair", features(states[-1])), screen[:, 0]

    def _encode(self, tokens: Tensor) -> list[Tensor]:
        """The hidden states before each layer, and after the last. Token 0 is padding."""
        length, middle = tokens.shape[1], self.config["position_buckets"]
        table = self.frozen["encoder.rel_embeddings.weight"][middle - length : middle + length]
        distances = self._normalize(table.float(), "encoder.LayerNorm").to(self.dtype)
        places = torch.arange(length)
        rows = places[:, None] - places + length
        padding = torch.where(tokens == 0, -1e4, 0.0)[:, None, None]

        states = [self._normalize(self.frozen[WORDS][tokens].float(), "embeddings.LayerNorm")]
        for number in range(self.config["num_hidden_layers"]):
            name, hidden = f"encoder.layer.{number}", states[-1]
            attended = self._attend(hidden, distances, rows, padding, f"{name}.attention.self")
            mixed = hidden + self._dense(attended, f"{name}.attention.output.dense")
            hidden = self._normalize(mixed, f"{name}.attention.output.LayerNorm")
            wide = functional.gelu(self._dense(hidden, f"{name}.intermediate.dense"))
            narrow = hidden + self._dense(wide, f"{name}.output.dense")
            states.append(self._normalize(narrow, f"{name}.output.LayerNorm"))
        return states

    def _attend(
        self, hidden: Tensor, distances: Tensor, rows: Tensor, padding: Tensor, name: str
    ) -> Tensor:
        def by_head(value: Tensor, part: str) -> Tensor:
            projected = self._dense(value, f"{name}.{part}_proj")
            return projected.unflatten(-1, (self.config["num_attention_heads"], -1)).transpose(
                -2, -3
            )

        def by_distance(content: Tensor, part: str, rows: Tensor) -> Tensor:
            scores = torch.einsum("bhtd,hrd->bhtr", content, by_head(distances, part))
            return scores.float().gather(3, rows.expand(*content.shape[:2], -1, -1))

        hidden = hidden.to(self.dtype)
        query, key, value = (by_head(hidden, part) for part in ("query", "key", "value"))
        scores = query @ key.mT + by_distance(query, "key", rows)
        scores = scores + by_distance(key, "query", rows.T).mT
        weights = (scores / math.sqrt(3 * query.shape[-1]) + padding).softmax(-1)
        return (weights.to(self.dtype) @ value).transpose(1, 2).flatten(2)

    def _dense(self, value: Tensor, name: str) -> Tensor:
        down, up, bias = (
            self.trained[f"{name}.{p}"].to(self.dtype) for p in ("down", "up", "bias")
        )
        flat = value.to(self.dtype).flatten(0, -2)
        adapted = functional.linear(flat @ down.T, up * ADAPTER_SCALE, bias)
        return torch.addmm(adapted, flat, self.frozen[f"{name}.weight"].T).unflatten(
            0, value.shape[:-1]
        )

    def _normalize(self, value: Tensor, name: str) -> Tensor:
        weight, bias = self.trained[f"{name}.weight"], self.trained[f"{name}.bias"]
        return functional.layer_norm(
            value, weight.shape, weight, bias, self.config["layer_norm_eps"]
        )

    def _head(self, name: str, features: Tensor) -> Tensor:
        weight, bias = (self.trained[f"head.{name}.{part}"] for part in ("weight", "bias"))
        return functional.linear(features, weight, bias)


def _random(rows: int, columns: int) -> Tensor:
    return (2 * torch.rand(rows, columns) - 1) / math.sqrt(columns)


def _pooling(passages: Sequence[Passage], tokens: Tensor) -> Tensor:
    """Weights (passage, span, token) that average each span's hidden states."""
    weights = np.zeros((len(passages), max(len(p.spans) for p in passages), tokens.shape[1]), "f")
    for row, passage in enumerate(passages):
        for place, (start, end) in enumerate(passage.spans):
            weights[row, place, start:end] = 1 / (end - start)
    return torch.from_numpy(weights)
