"""What a query asks for, read once before ranking."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np

from memories.recall.periods import Period, named_periods
from memories.recall.terms import FUNCTION_UNITS, code, fold, is_chinese, split
from memories.rules.vocabulary import MemoryType

_KIND_WORDS = {
    MemoryType.PREFERENCE: r"\bpreferences?\b|\blikes and dislikes\b|偏好|喜好",
    MemoryType.CONSTRAINT: r"\b(?:rules|constraints?|restrictions?|taboos?)\b|禁忌|忌口|规矩|规则|约束|红线",
    MemoryType.TASK_STATE: r"\b(?:tasks|to-?dos?|progress)\b|待办|任务|进度|进展",
    MemoryType.PROCEDURE: r"\b(?:procedures?|workflows?)\b|流程|步骤",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in _KIND_WORDS.items()))

PAIR_WEIGHT = 0.5


@dataclass(frozen=True, slots=True)
class Query:
    vector: np.ndarray | None  # unit length; None ranks by keywords alone
    codes: np.ndarray  # of its distinct terms, ascending
    weights: np.ndarray  # how much each of those terms says, before its rarity is known
    chinese: bool
    periods: list[Period]
    memory_types: frozenset[MemoryType]


def parse_query(text: str, vector: np.ndarray | None, today: date) -> Query:
    folded = fold(text)
    weights = {code(term): weight for term in split(folded) if (weight := _weight(term))}
    codes = sorted(weights)
    return Query(
        vector=None if vector is None else np.asarray(vector, np.float32),
        codes=np.array(codes, np.uint32),
        weights=np.array([weights[code] for code in codes], np.float32),
        chinese=is_chinese(folded),
        periods=named_periods(folded, today),
        memory_types=frozenset(MemoryType(str(kind.lastgroup)) for kind in _KIND.finditer(folded)),
    )


def _weight(term: str) -> float:
    first, _, second = term.partition(" ")
    if not second:
        return term not in FUNCTION_UNITS
    return PAIR_WEIGHT * (first not in FUNCTION_UNITS or second not in FUNCTION_UNITS)
