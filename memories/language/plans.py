"""Statements about a day that is still to come, such as "From 1 March, ship to Lake Ave".

The reader is right to find that such words replace nothing today. So it is asked about them as they
would be said on their day: "From now, ship to Lake Ave".
"""

import re
from datetime import date
from typing import NamedTuple

from memories.language.clauses import clause_spans
from memories.language.dates import date_phrases, without_dates
from memories.language.durations import is_soon, start_day, stated_duration
from memories.language.periods import Phrase, phrases_to_come
from memories.language.sentences import fold_in_place
from memories.language.spelling import fold, is_chinese
from memories.language.transitions import as_done, names_transition

_FUTURE = re.compile(
    r"['’]ll\b|\b(?:will|going to|gonna)\b|(?<![主需重只必不想])要(?![求紧是])|将[于在会]|打算|准备"
)
_PAST = re.compile(
    r"\b(?:(?<!get )(?<!getting )(?<!be )[a-z]{2,}ed|was|were|had|did|got|went|left|began|took"
    r"|(?<!to )(?<!ll )(?<!gonna )quit|bought|sold|became|since)\b"
    r"|已经?|刚|曾|^(?:(?![要将快]|再过|后就).)*了|的[,。]?$"
)
_CALLED_OFF = re.compile(
    r"(?:\b(?:is|are)|['’]s) off\b|\b(?:called off|f[ea]ll(?:en)? through|cancel\w*|scrap\w*)\b"
    r"|\b(?:postponed|pushed|delayed|put off|on hold)\b|(?:\bnot|n['’]t|\bno longer) \w+ing\b"
    r"|(?:\bnot|n['’]t)\b[^.?!]{0,60}\bafter all\b"
    r"|取消|作废|作罢|黄了|泡汤|推迟|改期|延[期后迟]|不[^,。]{1,8}了"
)
_NEW_DATE = re.compile(r"\b(?:instead|rather|actually|brought forward)\b|改[到成为在]|提前")
# In "the deadline moves to Friday", the day is the new value, and holds at once.
_NEW_VALUE = re.compile(
    r"(?i)(?:\b(?:to|by|is|are|now|for|due|(?<!the )ends?|expires?|renews?)"
    r"(?: on)?(?: the)? |[到至为成是])$"
)
_PREPOSITION = re.compile(r"(?i)\b(?:on|in|from|at the (?:end|start|beginning)(?: of)?)(?: the)? $")
# "I'm at Globex now, and my probation ends in March" has happened, whatever is still to come.
_NOW = re.compile(r"\bnow[,.;]|(?<!from )\bnow (?:and|but)\b|现在[^,。]{1,20},")
_END_OF = re.compile(r"\bend of (?:\w+ )?\w+$")
_AFTER_A_DATE = re.compile(r"^份?[初底末]?")


class Plan(NamedTuple):
    day: date
    #: The statement as it would be said on that day. Empty if it names no lasting change.
    once_due: str
    #: Something begins on that day. In "the lease ends on 1 March", the day is itself the news.
    is_start: bool = True


def stated_plan(text: str, today: date) -> Plan | None:
    text = without_dates(text)
    folded = fold_in_place(text)
    first, last = stated_duration(text, today)
    if (phrase := _date_in(text, folded, today)) is None:
        return None
    day = first or _day_ahead(phrase, folded, today)
    if day is None or day <= today:
        return None
    before, after = text[: phrase.start], _AFTER_A_DATE.sub("", text[phrase.end :])
    if first and not last:
        return Plan(day, before + ("现在" if is_chinese(text) else "now") + after)
    # "明天的例会" and "tomorrow's meeting" are one occasion.
    is_no_start = last or _NEW_VALUE.search(before) or after.startswith(("的", "'s", "’s"))
    if is_no_start or calls_off(text) or _NOW.search(folded):
        return Plan(day, "", is_start=False)
    undated = (_PREPOSITION.sub("", before).rstrip() + after).strip()
    # "I'm moving to York" ends a state, and "I'm in the office" is only about that day.
    return Plan(day, as_done(undated) if names_transition(undated) else "")


def calls_off(text: str) -> bool:
    """Whether the words say that something will not happen, or not when it was to."""
    return _CALLED_OFF.search(fold(text)) is not None


def revises(text: str) -> bool:
    """Whether a plan takes the place of another, and is not a further step after it."""
    return calls_off(text) or _NEW_DATE.search(fold(text)) is not None


def _date_in(text: str, folded: str, today: date) -> Phrase | None:
    if named := next(date_phrases(text, today), None):
        return named
    # "On Monday" and "in two weeks" are as often a habit, or how long something took.
    vague = phrases_to_come(folded, today)
    return next((each for each in vague if each.period.yearly or _looks_ahead(folded, each)), None)


def _day_ahead(phrase: Phrase, folded: str, today: date) -> date | None:
    """A date with no year is the coming one only if the sentence does not look back."""
    period = phrase.period
    if period.yearly:
        # A Chinese verb has no tense, so "三月入职" may be either. Then the nearer March is meant.
        is_plain = _FUTURE.search(folded) or not is_chinese(folded)
        is_near = is_soon(period, today) and not _PAST.search(folded)
        if not (is_near or (is_plain and _looks_ahead(folded, phrase))):
            return None
        if start_day(period, today, in_past=False) < period.coming(today).first:
            return None
        period = period.coming(today)
    at_its_end = _END_OF.search(folded, 0, phrase.end) or folded.startswith(
        ("底", "末"), phrase.end
    )
    return period.last if at_its_end else period.first


def _looks_ahead(folded: str, phrase: Phrase) -> bool:
    """Only the date's own clause counts: "Handed in my notice, I join Globex in March"."""
    spans = clause_spans(folded)
    clause = next((folded[start:end] for start, end in spans if phrase.start < end), folded)
    return bool(_FUTURE.search(clause) or names_transition(clause)) and not _PAST.search(clause)
