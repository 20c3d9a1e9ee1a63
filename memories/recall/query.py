"""What a query asks for, read once before ranking."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np

from memories.language.periods import Period, named_periods
from memories.language.spelling import fold, is_chinese
from memories.language.terms import FUNCTION_UNITS, code, split
from memories.rules.vocabulary import MemoryType

_KIND_WORDS = {
    MemoryType.PREFERENCE: r"\bpreferences?\b|\blikes and dislikes\b|偏好|喜好",
    MemoryType.CONSTRAINT: (
        r"\b(?:rules|constraints?|restrictions?|taboos?)\b|禁忌|忌口|规矩|规则|约束|红线"
    ),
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
    codes: np.ndarray  # the codes of the query's distinct keywords, in text order
    whole_words: np.ndarray  # which keywords are words; most single Chinese characters are not
    phrases: np.ndarray  # its terms as indexes into `codes`, and -1 where a phrase ends
    chinese: bool
    today: date
    periods: list[Period]
    memory_types: frozenset[MemoryType]


def parse_query(text: str, vector: np.ndarray | None, today: date) -> Query:
    folded = fold(text)
    periods = named_periods(folded, today)
    numbers: dict[str, int] = {}
    whole_words, phrases = [], []
    for term in split(text, folded):
        units = term.split(" ")
        # The year of a named period is not an id to match exactly.
        is_keyword = not (FUNCTION_UNITS.issuperset(units) or (periods and _YEAR.fullmatch(term)))
        if is_keyword and term not in numbers:
            numbers[term] = len(numbers)
            whole_words.append(len(term) > 1 and FUNCTION_UNITS.isdisjoint(units))
        if not _PHRASE_ENDS.isdisjoint(units):
            phrases.append(-1)
        elif is_keyword:
            phrases.append(numbers[term])
    return Query(
        vector=None if vector is None else np.asarray(vector, np.float32),
        codes=np.array([code(term) for term in numbers], np.uint32),
        whole_words=np.array(whole_words, bool),
        phrases=np.array([*phrases, -1]),
        chinese=is_chinese(folded),
        today=today,
        periods=periods,
        memory_types=frozenset(MemoryType(str(kind.lastgroup)) for kind in _KIND.finditer(folded)),
    )
