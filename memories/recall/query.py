"""What a query asks for, read once before ranking."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np

from memories.recall.periods import Period, named_periods
from memories.recall.terms import FUNCTION_UNITS, code, fold, is_chinese, terms
from memories.rules.vocabulary import MemoryType

_KIND_WORDS = {
    MemoryType.PREFERENCE: r"\bpreferences?\b|\blikes and dislikes\b|偏好|喜好",
    MemoryType.CONSTRAINT: r"\b(?:rules|constraints?|restrictions?|taboos?)\b|禁忌|忌口|规矩|规则|约束|红线",
    MemoryType.TASK_STATE: r"\b(?:tasks|to-?dos?|progress)\b|待办|任务|进度|进展",
    MemoryType.PROCEDURE: r"\b(?:procedures?|workflows?)\b|流程|步骤",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _KIND_WORDS.items()))
# Other function characters also occur inside names, as 有 does in 有限公司.
_PHRASE_ENDS = {unit for unit in FUNCTION_UNITS if unit.isascii()} | set("的是了")
_YEAR = re.compile(r"=(?:19|20)\d\d")


@dataclass(frozen=True, slots=True)
class Query:
    vector: np.ndarray | None  # of unit length; None ranks by keywords alone
    codes: np.ndarray  # of its distinct keywords, in the order of the text
    whole_words: np.ndarray  # which of them mean something alone, as most characters do not
    phrases: np.ndarray  # its terms as indexes into `codes`, and -1 where a phrase ends
    chinese: bool
    periods: list[Period]
    memory_types: frozenset[MemoryType]


def parse_query(text: str, vector: np.ndarray | None, today: date) -> Query:
    folded = fold(text)
    periods = named_periods(folded, today)
    found = terms(text)
    keywords = [
        term
        for term in dict.fromkeys(found)
        if not FUNCTION_UNITS.issuperset(term.split(" "))
        # The year of a named period is not an id to match exactly.
        and not (periods and _YEAR.fullmatch(term))
    ]
    return Query(
        vector=None if vector is None else np.asarray(vector, np.float32),
        codes=np.array([code(term) for term in keywords], np.uint32),
        whole_words=np.array([_is_whole_word(term) for term in keywords], bool),
        phrases=_phrases(found, keywords),
        chinese=is_chinese(folded),
        periods=periods,
        memory_types=frozenset(MemoryType(str(kind.lastgroup)) for kind in _KIND.finditer(folded)),
    )


def _is_whole_word(term: str) -> bool:
    return len(term) > 1 and FUNCTION_UNITS.isdisjoint(term.split(" "))


def _phrases(found: list[str], keywords: list[str]) -> np.ndarray:
    numbers = {term: number for number, term in enumerate(keywords)}
    phrases = []
    for term in found:
        if not _PHRASE_ENDS.isdisjoint(term.split(" ")):
            phrases.append(-1)
        elif term in numbers:
            phrases.append(numbers[term])
    return np.array([*phrases, -1])
