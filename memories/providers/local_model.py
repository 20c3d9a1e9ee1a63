"""The default embedding model, run in this process."""

import fcntl
import json
import logging
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor

from memories.errors import SetupError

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
        import onnxruntime

        folder = prepare(name, cache)
        # The same ids as the model's tokenizer.json gives, in a fraction of the memory.
        self._pieces = SentencePieceProcessor(model_file=str(folder / PIECES_FILE))
        self._words = _WordTable(folder / WORDS_FILE)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # requests bring their own threads
        self._session = onnxruntime.InferenceSession(folder / GRAPH_FILE, options)

    def embed(self, texts: list[str]) -> list[np.ndarray]:
        # One at a time: int8 scales are chosen per run, and a vector must not depend on its batch.
        return [self._embed(text) for text in texts]

    def _embed(self, text: str) -> np.ndarray:
        # The model numbers its words one higher than SentencePiece does, and unknown ones apart.
        pieces = [piece + 1 if piece else UNKNOWN for piece in self._pieces.encode(text)]
        tokens = [START, *pieces[: MAX_TOKENS - 2], END]
        inputs = {
            "words": self._words.rows(tokens).astype(np.float32)[np.newaxis],
            "lengths": np.array([len(tokens)], np.int32),
        }
        return self._session.run(None, inputs)[0][0]


class _WordTable:
    """Reads the rows it needs. Mapping the file would in time charge each process for all of it."""

    def __init__(self, path: Path) -> None:
        layout = np.load(path, mmap_mode="r")
        self._start, self._step, self._type = layout.offset, layout.strides[0], layout.dtype
        self._file = path.open("rb", buffering=0)

    def rows(self, numbers: list[int]) -> np.ndarray:
        file, step = self._file.fileno(), self._step
        read = b"".join([os.pread(file, step, self._start + step * n) for n in numbers])
        return np.frombuffer(read, self._type).reshape(len(numbers), -1)


def prepare(name: str, cache: Path) -> Path:
    """The folder of the converted model, which the first call downloads and builds."""
    folder = cache / "models" / name.strip("/").replace("/", "--")
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            _build(_checkpoint(name), folder)
    return folder


def _checkpoint(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it narrates each retry
    print(f"Downloading the embedding model {name}, once…", file=sys.stderr)
    revision = DEFAULT_REVISION if name == DEFAULT_MODEL else None
    try:
        files = [hf_hub_download(name, file, revision=revision) for file in CHECKPOINT_FILES]
    except Exception as error:  # the hub's client raises its HTTP library's errors too
        hub = os.environ.get("HF_ENDPOINT", "huggingface.co")
        raise SetupError(
            f"Could not download the embedding model {name} from {hub} "
            f"({type(error).__name__}): check the network, set HF_ENDPOINT to a mirror, "
            "or set MEMORYHUB_EMBEDDING_MODEL to a folder that holds it."
        ) from error
    return Path(files[0]).parent


def _build(checkpoint: Path, folder: Path) -> None:
    from memories.providers.onnx_graph import convert

    _check_supported(checkpoint)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staged = Path(scratch) / "model"
        staged.mkdir()
        convert(checkpoint, graph=staged / GRAPH_FILE, words=staged / WORDS_FILE)
        (staged / PIECES_FILE).write_bytes((checkpoint / PIECES_FILE).read_bytes())
        staged.rename(folder)


def _check_supported(checkpoint: Path) -> None:
    if missing := [file for file in CHECKPOINT_FILES if not (checkpoint / file).exists()]:
        raise SetupError(f"The embedding model in {checkpoint} lacks {', '.join(missing)}.")
    config, pooling = (json.loads((checkpoint / f).read_text()) for f in CHECKPOINT_FILES[:2])
    if config["model_type"] != "xlm-roberta" or not pooling.get("pooling_mode_cls_token"):
        raise SetupError(
            "A local embedding model must be XLM-RoBERTa with CLS pooling: "
            "serve any other through MEMORYHUB_EMBEDDING_BASE_URL."
        )
