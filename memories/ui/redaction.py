"""Screens leave personal values out of the page until the reader asks to see them."""

from collections.abc import Iterable
from typing import Any

import orjson
from django.db.models import Q

from memories.models import Version
from memories.rules.screen import rewritten
from memories.rules.screening import find

HIDDEN = "••••••"
MOST_KNOWN = 200


def redacted(text: str, label: str = "", known: Iterable[str] = ()) -> str:
    for _kind, start, end in reversed(find(text, label)):
        text = text[:start] + HIDDEN + text[end:]
    for value in sorted(known, key=len, reverse=True):
        text = text.replace(value, HIDDEN)
    return text


def values_in(text: str, label: str) -> set[str]:
    return {text[start:end] for _kind, start, end in find(text, label)}


def known_values(whose: Q) -> set[str]:
    """Those of keyed memories. In a conversation there is no key to know them by."""
    keyed = Version.objects.filter(whose).exclude(sensitive=[]).exclude(key="").order_by("-id")
    stated = keyed.values_list("content", "key")[:MOST_KNOWN]
    return {value for content, key in stated for value in values_in(content, key)}


def as_text(value: Any, label: str = "", *, revealed: bool, known: Iterable[str] = ()) -> str:
    if isinstance(value, str):
        return value if revealed else redacted(value, label, known)
    return orjson.dumps(value if revealed else rewritten(value, redacted)).decode()
