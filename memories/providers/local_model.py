"""The default embedding model, run in this process."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor

from memories.errors import SetupError
from memories.providers import model_files

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
DEFAULT_REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
DEFAULT_FLOOR = 0.62
GRAPH_FILE = "encoder.onnx"
WORDS_FILE = "words.npy"
PIECES_FILE = "sentencepiece.bpe.model"
CHECKPOINT_FILES = ("config.json", "1_Pooling/config.json", PIECES_FILE, "model.safetensors")
MAX_TOKENS = 512
START, END, UNKNOWN = 0, 2, 3


class LocalModel:
    """An XLM-RoBERTa encoder with CLS pooling, named by a hub id or a folder."""

    def __init__(self, name: str, cache: Path) -> None:
        folder = prepare(name, cache)
        # The same ids as the model's tokenizer.json gives, in a fraction of the memory.
        self._pieces = SentencePieceProcessor(model_file=str(folder / PIECES_FILE))
        self._words = model_files.WordTable(folder / WORDS_FILE)
        self._session = model_files.open_graph(folder / GRAPH_FILE)

    def embed(self, texts: list[str]) -> list[np.ndarray]:
        # One at a time: int8 scales are chosen per run, and a vector must not depend on its batch.
        return [self._embed(text) for text in texts]

    def _embed(self, text: str) -> np.ndarray:
        # The model numbers its words one higher than SentencePiece does, and unknown ones apart.
        pieces = [piece + 1 if piece else UNKNOWN for piece in self._pieces.encode(text)]
        tokens = [START, *pieces[: MAX_TOKENS - 2], END]
        inputs = {
            "words": self._words.rows(tokens)[np.newaxis],
            "lengths": np.array([len(tokens)], np.int32),
        }
        return self._session.run(None, inputs)[0][0]


def prepare(name: str, cache: Path) -> Path:
    """The folder of the converted model, which the first call downloads and builds."""
    return model_files.built_once(cache, name, partial(_build, name))


def _build(name: str, folder: Path) -> None:
    from memories.providers.graphs.xlm_roberta import convert

    checkpoint = model_files.checkpoint(
        name,
        DEFAULT_REVISION if name == DEFAULT_MODEL else None,
        CHECKPOINT_FILES,
        role="embedding model",
        setting="MEMORYHUB_EMBEDDING_MODEL",
    )
    config, pooling = (json.loads((checkpoint / f).read_text()) for f in CHECKPOINT_FILES[:2])
    if config["model_type"] != "xlm-roberta" or not pooling.get("pooling_mode_cls_token"):
        raise SetupError(
            "A local embedding model must be XLM-RoBERTa with CLS pooling: "
            "serve any other through MEMORYHUB_EMBEDDING_BASE_URL."
        )
    convert(checkpoint, graph=folder / GRAPH_FILE, words=folder / WORDS_FILE)
    (folder / PIECES_FILE).write_bytes((checkpoint / PIECES_FILE).read_bytes())
