"""Finds the JSON in a model's reply, which may wrap it in thinking, prose or a fence."""

import json
import re
from contextlib import suppress
from typing import Any, TypeVar

from memories.errors import Unavailable

T = TypeVar("T")

MAX_REPLY = 200_000

_MARK = re.compile(r'</?think>|\{\s*"|(?:^|(?<=</think>)|(?<=```json ))\[', re.MULTILINE)
_decoder = json.JSONDecoder(strict=False)


def answer_in(reply: str, field: str, kind: type[T]) -> T:
    """The field of the last object that has it. An echo of the schema has not, and so fails.

    Where a list is wanted, one that stands alone at the start of a line counts too.
    """
    found: Any = None
    thinking, position = False, 0
    while mark := _MARK.search(reply, position, MAX_REPLY):
        position = mark.end()
        # A tag counts only outside an object, so a fact that holds one stays whole.
        if mark[0].startswith("<"):
            thinking = mark[0] == "<think>" and found is None
            found = None if mark[0] == "</think>" else found
            continue
        with suppress(ValueError, RecursionError):
            value, position = _decoder.raw_decode(reply, mark.start())
            json.dumps(value, ensure_ascii=False).encode()  # half a surrogate pair is no text
            alone = isinstance(value, list) and all(isinstance(item, dict) for item in value)
            answer = value if alone else value.get(field) if isinstance(value, dict) else None
            if isinstance(answer, kind) and not thinking:
                found = answer
    if found is None:
        raise Unavailable("The model's reply is not the JSON that was asked for.")
    return found
