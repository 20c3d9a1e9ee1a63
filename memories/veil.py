"""Screens leave personal values out of the page until the reader asks to see them."""

from typing import Any

import orjson

from memories.rules.screen import rewritten
from memories.rules.screening import find

HIDDEN = "••••••"


def veiled(text: str, label: str = "") -> str:
    for _kind, start, end in reversed(find(text, label)):
        text = text[:start] + HIDDEN + text[end:]
    return text


def as_text(value: Any, label: str = "", *, revealed: bool) -> str:
    if isinstance(value, str):
        return value if revealed else veiled(value, label)
    return orjson.dumps(value if revealed else rewritten(value, veiled)).decode()
