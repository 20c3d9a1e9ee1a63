"""Statements that take their period from the words just before them.

In "Room 4 is closed until March. Until then we meet online", the second sentence ends in March too.
"""

import re
from datetime import date

from memories.language.clauses import clause_spans
from memories.language.dates import date_phrases
from memories.language.durations import Duration, stated_duration
from memories.language.periods import lengths_ahead, phrases_to_come
from memories.language.spelling import fold

_LOOK_BACK = 200  # characters, in which the last two clauses are searched for a period

_UP_TO_IT = re.compile(
    r"\b(?:(?:until|till|til) then|in the (?:mean ?time|interim))\b|在?那之前|在此之前"
)
_DURING_IT = re.compile(
    r"\b(?:(?:during|for) (?:that|this) (?:time|period)"
    r"|while (?:i|we|s?he|they)(?:['’]| a| i)(?:m|re|s) (?:away|gone|out|off))\b"
    r"|[这那此]期间|^期间|[这那]段时间"
)
# These say "for now", and point at a period only within its own sentence.
_FOR_NOW = re.compile(
    r"暂时|暂由|暂停|(?<![首优预原祖领])先(?:[放寄送发找交用改停由住坐打不别]|联系)"
)
# "In the meantime I've moved house" outlasts the period. The phrase may also only change the topic.
_OUTLASTS = re.compile(
    r"\b(?:(?:i|we|s?he|they) (?:\w+ly )?(?:[a-z]{2,}(?<!ne)ed|got|bought|quit|left|found|became)"
    r"|ha(?:ve|s) (?:been|got|\w+ed)|had|was|were|never|always|now on|remember|note)\b|['’]ve\b"
    r"|mean ?time,? (?:my |i(?:['’]m| am) (?!\w+ing))"
    r"|已经|刚|以后|今后|永远|发现|(?<![不别].)(?<![不别]..)(?<![不别]...)了"
)
# A bare length counts from today only for an interruption that is under way.
_INTERRUPTED = re.compile(
    r"\b(?:away|abroad|off|out|gone|shut|closed|down|travell?ing|on (?:leave|vacation|holiday))\b"
    r"|出差|出国|[请休放]假|住院|装修|维修|检修|停业|闭店|关门|停[水电用运]"
)
_NOT_UNDER_WAY = re.compile(
    r"\b(?:if|when(?:ever)?|every|each|usually|sometimes|often|was|were|been|had|went|will|be"
    r"|soon|from|after|(?:a|per) (?:month|year))\b|['’]ll\b"
    r"|[了过每后前将要]|如果|万一|已经|经常|通常|一般|有时|上次|打算|准备|计划"
)


def borrowed_duration(words: str, turn: str, today: date) -> Duration:
    """The period that these words of the turn point back at. It is open if there is none."""
    # The cause and the arrangement may have been kept as one statement.
    if len(spans := clause_spans(words)) == 2:
        duration = _borrowed(words[spans[1][0] :], words, today)
        if duration.last:
            return duration
    return _borrowed(words, turn, today)


def _borrowed(words: str, turn: str, today: date) -> Duration:
    folded = fold(words)
    up_to_it = _UP_TO_IT.search(folded)
    points_back = up_to_it or _DURING_IT.search(folded)
    if not (points_back or _FOR_NOW.search(folded)) or _OUTLASTS.search(folded):
        return Duration()
    # With a second clause, the period may be meant for only one of the two.
    if (start := turn.find(words)) < 1 or len(clause_spans(_without_opening(folded))) > 1:
        return Duration()
    before = turn[max(0, start - _LOOK_BACK) : start].rstrip()
    if not (points_back or before.endswith((",", "，"))):
        return Duration()
    for first, last in reversed(clause_spans(before)[-2 if points_back else -1 :]):
        if (duration := _period_of(before[first:last], today)).last:
            # After "I'm away next week", "until then" means the days before it.
            is_ahead = duration.first and duration.first > today
            return Duration() if up_to_it and is_ahead else duration
    return Duration()


def _period_of(clause: str, today: date) -> Duration:
    """Also reads "shut for two weeks", which is too weak a sign to end a statement by itself."""
    duration, folded = stated_duration(clause, today), fold(clause)
    if duration.last or not _INTERRUPTED.search(folded) or _NOT_UNDER_WAY.search(folded):
        return duration
    lengths = lengths_ahead(folded, today)
    may_start_later = any(date_phrases(clause, today)) or phrases_to_come(folded, today)
    if len(lengths) != 1 or may_start_later:
        return duration
    return Duration(last=lengths[0].period.last)


def _without_opening(folded: str) -> str:
    """The comma in "In the meantime, write to Tom" begins no second clause."""
    opening = _UP_TO_IT.match(folded) or _DURING_IT.match(folded)
    return folded[opening.end() :].lstrip(", ") if opening else folded
