"""Screens leave personal values out of the page until the reader asks to see them."""

from typing import Any

import orjson

from memories.rules.screening import find

HIDDEN = "••••••"


def veiled(text: str, label: str = "") -> str:
    for _kind, start, end in reversed(find(text, label)):
        text = text[:start] + HIDDEN + text[end:]
    return text


def veiled_json(value: Any, label: str = "") -> Any:
    if isinstance(value, dict):
        return {veiled(name): veiled_json(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [veiled_json(inner, label) for inner in value]
    return veiled(str(value), label) if find(str(value), label) else value


def as_text(value: Any, label: str = "", *, revealed: bool) -> str:
    if isinstance(value, str):
        return value if revealed else veiled(value, label)
    return orjson.dumps(value if revealed else veiled_json(value)).decode()
