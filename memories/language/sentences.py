"""Where sentences begin and end, in Chinese and English."""

import re
from functools import lru_cache

from memories.language.spelling import HAN, fold

_ABBREVIATIONS = (
    *("mr", "mrs", "(?-i:Ms)", "dr", "prof", "st", "mt", "vs", "approx", "dept", r"e\.g", r"i\.e"),
    *(r"u\.s", r"u\.k"),
)
_CLOSERS = r"[\"'”’」』）)]*+"
_END = re.compile(
    "|".join(
        [
            r"[\n\r\u2028\u2029]",
            rf"[。！？][。！？!?]*+{_CLOSERS}",
            # These also occur inside numbers, addresses and paths, where no space follows.
            rf"(?<![.!?])[.!?]++{_CLOSERS}(?=\s|$)",
            rf"(?<![!?])[!?]++(?=[{HAN}])|(?<=[{HAN}])\.(?=[{HAN}])",
        ]
    )
)
# A title, an initial or the number of a list item.
_SHORTENED = re.compile(
    rf"(?:\b(?i:{'|'.join(_ABBREVIATIONS)})|\b[A-Z][a-z]+ [A-HJ-Z]|\b[A-Z]\. ?[A-Z]|^\s*\d\d?)\.$",
    re.ASCII,
)
# Abbreviations that may also end a sentence. A lower-case word or a digit after one continues it.
_MAYBE_SHORTENED = re.compile(
    r"\b(?i:etc|inc|ltd|co|corp|jr|sr|[ap]\.m|ph\.d|jan|feb|mar|apr|aug|sept?|oct|nov|dec)"
    r"\.\s[a-z\d(]|\b(?i:no)\.\s\d"
)


def sentences(text: str) -> list[str]:
    """The sentences of a text, each exactly as it stands there."""
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    spans, start = [], 0
    for end in [*(mark.end() for mark in _END.finditer(text)), None]:
        if end is not None and _only_shortens(text, start, end):
            continue
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            spans.append((first, first + len(stripped)))
        start += len(piece)
    return spans


def fold_in_place(text: str) -> str:
    """Like `fold`, but a character at a time, so that a match has the same span in the text."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


def _only_shortens(text: str, start: int, end: int) -> bool:
    if text[end - 1] != ".":
        return False
    near = max(start, end - 20)
    if _SHORTENED.search(text[near:end]):
        return True
    return any(m.end() > end for m in _MAYBE_SHORTENED.finditer(text, near, end + 2))


@lru_cache(maxsize=16_384)
def _fold_character(character: str) -> str:
    folded = fold(character).replace("’", "'")
    return folded if len(folded) == 1 else character
