"""Rewrites a checkpoint's tokenizer.json for SentencePiece, which runs it in far less memory.

SentencePiece's own protobuf classes insist on a newer protobuf than other packages allow, so the
four fields that are needed are written directly. Their numbers are in sentencepiece_model.proto.
"""

import json
import struct
from base64 import b64decode
from pathlib import Path

_NORMAL, _UNKNOWN, _CONTROL = 1, 2, 3
_SCORE_TAG, _TYPE_TAG = 0x15, 0x18


def sentencepiece_model(checkpoint: Path) -> bytes:
    tokenizer = json.loads((checkpoint / "tokenizer.json").read_bytes())
    unknown, fields = tokenizer["model"]["unk_id"], []
    for number, (piece, score) in enumerate(tokenizer["model"]["vocab"]):
        # A user who types "[SEP]" or "<0x41>" must get those letters, not the special token.
        kind = _NORMAL if score else _UNKNOWN if number == unknown else _CONTROL
        numbers = struct.pack("<BfBB", _SCORE_TAG, score, _TYPE_TAG, kind)
        fields.append(_field(1, _field(1, piece.encode()) + numbers))
    [rules] = (n for n in tokenizer["normalizer"]["normalizers"] if n["type"] == "Precompiled")
    return b"".join([*fields, _field(3, _field(2, b64decode(rules["precompiled_charsmap"])))])


def _field(number: int, value: bytes) -> bytes:
    """A protobuf field of variable length. The length goes seven bits to a byte."""
    header, length = [number << 3 | 2], len(value)
    while length > 127:
        header.append(length & 127 | 128)
        length >>= 7
    return bytes([*header, length]) + value
