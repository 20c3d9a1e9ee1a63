"""Gives a terse, colloquial query the formal words for its subject, in both languages.

To a small embedding model, "便宜点呗" is no nearer to "Discounts need a manager's approval" than to
the opening hours. The glossary in subjects.txt says that it is about a discount.
"""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files

import numpy as np

from memories.language.spelling import HAN, fold
from memories.language.terms import code, terms

#: In words or Chinese characters. A longer query says enough for the model.
TERSE = 16
LONGEST_CUE = 6
MOST_SUBJECTS = 2

_UNIT = re.compile(rf"[{HAN}]|[^\W{HAN}]+|[#%]")
_NUMBER = re.compile(r"\d+(?:\.\d+)?|[一二两三四五六七八九十]+")


def formal_terms(query: str) -> list[str]:
    """For each subject that the query raises, its terms. The longest cue comes first."""
    if len(query) > 8 * TERSE or len(_UNIT.findall(folded := fold(query))) > TERSE:
        return []
    glossary = _glossary()
    found: list[str] = []
    readings = dict.fromkeys(tuple(_UNIT.findall(t)) for t in (folded, _NUMBER.sub("#", folded)))
    for length in range(LONGEST_CUE, 0, -1):
        for units in readings:
            for start in range(len(units) - length + 1):
                found += glossary.get(units[start : start + length], ())
    return list(dict.fromkeys(found))[:MOST_SUBJECTS]


def has_whole_term(codes: np.ndarray, subject: str) -> bool:
    """Whether a text's term codes include all the words of one of a subject's formal terms."""
    english, _, chinese = subject.rpartition(", ")
    found = set(codes.tolist())
    return any(
        found.issuperset(map(code, terms(term))) for term in (*english.split(","), *chinese.split())
    )


@cache
def _glossary() -> dict[tuple[str, ...], list[str]]:
    glossary = defaultdict(list)
    for line in files(__package__).joinpath("subjects.txt").read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            english, chinese, cues = line.split(" | ")
            # A formal term is a cue too, for the same term in the other language.
            for cue in (*cues.split(";"), *english.split(","), *chinese.split()):
                glossary[tuple(_UNIT.findall(fold(cue)))].append(f"{english}, {chinese}")
    return dict(glossary)
