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


def _short_enough(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while end - start > LONGEST:
        cut = text.rfind(" ", start + LONGEST // 2, start + LONGEST) + 1 or start + LONGEST
        yield start, cut
        start = cut
    yield start, end
