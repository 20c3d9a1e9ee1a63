"""Cuts a text into clauses: the smallest pieces that a statement is put together from."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memories.language.sentences import sentence_spans
from memories.language.spelling import HAN

#: Text with no punctuation is cut at about this many characters, so that all of it is read.
LONGEST = 160

# Each match ends where the next clause begins.
_BREAK = re.compile(
    rf"[，；]\s?|：(?!\d)\s?|[,;:]\s|[,;:](?=[{HAN}])|\s[-–—]\s|—(?=[^—])|[…～](?=\w)"
    # People who type Chinese on a phone use a space for a comma.
    rf"|(?<=[{HAN}]) (?=[{HAN}])"
    r"|(?<=\w) (?=(?:and|but|so) (?:i|im|we|my|our)\b)",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w")
_JOINING_WORD = re.compile(r"^(?:and|but|so)\s+", re.IGNORECASE)
_LABELLED_NUMBER = re.compile(
    rf"(?!my |our |我)(?:(?:[a-z.]{{1,16}} ){{1,2}}|[{HAN}]{{1,4}} ?)"
    r"#?[a-z-]{0,8}\d[a-z\d-]{0,32}[.。!！,，]?",
    re.IGNORECASE,
)
_SUBORDINATE = re.compile(
    r"^(?:after|before|when(?:ever)?|if|unless)\b|^(?:如果|要是|除非)|(?:[以之][后前]|的时候|的话)[，,]$",
    re.IGNORECASE,
)


def clause_spans(text: str) -> list[tuple[int, int]]:
    """Each clause keeps the punctuation that ends it."""
    spans: list[tuple[int, int]] = []
    for first, last in sentence_spans(text):
        breaks = [match.end() for match in _BREAK.finditer(text, first, last)]
        for start, end in pairwise([first, *breaks, last]):
            if _WORD.search(text, start, end):
                spans += _short_enough(text, start, end)
    return spans


def standing_alone(clauses: str) -> str:
    """Clauses cut out of a sentence, without what joined them to the rest of it."""
    return _JOINING_WORD.sub("", clauses.strip()).rstrip(" ,;:，；：-–—")


def inseparable(clause: str, following: str) -> bool:
    """Whether one of two neighbouring clauses would mislead without the other.

    Cut off from "I returned the lamp,", the words "order 4471" would seem to replace any other
    order. And "call me" is not true without "if it is late,".
    """
    clause = clause.strip()
    return clause.endswith((",", "，")) and bool(
        _SUBORDINATE.search(clause) or _LABELLED_NUMBER.fullmatch(following.strip())
    )


def _short_enough(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST:
        cut = text.rfind(" ", start + LONGEST // 2, start + LONGEST) + 1 or start + LONGEST
        yield start, cut
        start = cut
    yield start, end
