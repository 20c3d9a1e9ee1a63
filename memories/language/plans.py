"""Statements about a day that is still to come, such as "From 1 March, ship to Lake Ave".

The reader is right to find that such words replace nothing today. So it is asked about them as they
would be said on their day: "From now, ship to Lake Ave".
"""

import re
from datetime import date
from typing import NamedTuple

from memories.language.dates import date_phrases, without_dates
from memories.language.durations import start_day, stated_duration
from memories.language.periods import Period
from memories.language.spelling import fold, is_chinese

_FUTURE = re.compile(
    r"['’]ll\b|\b(?:will|going to)\b|(?<![主需重只必不想])要(?![求紧是])|将[于在会]|打算|准备"
)
_PAST = re.compile(
    r"\b(?:[a-z]{2,}ed|was|were|had|did|got|went|left|quit|began|took|bought|sold|became|since)\b"
)
# "I'm moving to York" ends a state, and "I'm in the office" is only about that day.
_TRANSITION = re.compile(
    r"\b(?:mov|relocat|switch|chang|start|join|retir|transferr?|upgrad|downgrad)(?:e?s?|ing)\b"
    r"|搬|换[到成]|入职|离职|跳槽|退休|调[去到往]|转[去到岗]|升级"
)
_CALLED_OFF = re.compile(
    r"(?:\b(?:is|are)|['’]s) off\b|\b(?:called off|f[ea]ll(?:en)? through|cancel\w*|scrap\w*)\b"
    r"|\b(?:postponed|pushed|delayed|put off|on hold)\b|(?:\bnot|n['’]t|\bno longer) \w+ing\b"
    r"|(?:\bnot|n['’]t)\b[^.?!]{0,60}\bafter all\b"
    r"|取消|作废|作罢|黄了|泡汤|推迟|延[期后迟]|不[^，。]{1,8}了"
)
_NEW_DATE = re.compile(r"\b(?:instead|rather|actually|brought forward)\b|改[到成为在]|提前")
# In "the deadline moves to Friday", the day is the new value, and holds at once.
_NEW_VALUE = re.compile(r"(?i)(?:\b(?:to|by|is|now|for)(?: the)? |[到至为成是])$")
_PREPOSITION = re.compile(r"(?i)\b(?:on|in)(?: the)? $")


class Plan(NamedTuple):
    day: date
    #: The statement as it would be said on that day. Empty if it names no lasting change.
    once_due: str


def stated_plan(text: str, today: date) -> Plan | None:
    text = without_dates(text)
    folded = fold(text)
    first, last = stated_duration(text, today)
    if (phrase := next(date_phrases(text, today), None)) is None:
        return None
    day = first or _day_ahead(phrase.period, folded, today)
    if day is None or day <= today:
        return None
    before, after = text[: phrase.start], text[phrase.end :].removeprefix("份")
    if first and not last:
        return Plan(day, before + ("现在" if is_chinese(text) else "now") + after)
    # "明天的例会" and "tomorrow's meeting" are one occasion.
    is_no_start = last or _NEW_VALUE.search(before) or after.startswith(("的", "'s", "’s"))
    if is_no_start or calls_off(text) or not _TRANSITION.search(folded):
        return Plan(day, "")
    return Plan(day, (_PREPOSITION.sub("", before) + after).strip())


def calls_off(text: str) -> bool:
    """Whether the words say that something will not happen, or not when it was to."""
    return _CALLED_OFF.search(fold(text)) is not None


def revises(text: str) -> bool:
    """Whether a plan takes the place of another, and is not a further step after it."""
    return calls_off(text) or _NEW_DATE.search(fold(text)) is not None


def _day_ahead(period: Period, folded: str, today: date) -> date | None:
    """A date with no year is the coming one only if the sentence does not look back."""
    if not period.yearly:
        return period.first
    # "I start in March" looks ahead. A Chinese verb has no tense, so "三月入职" may be either.
    in_present_tense = _TRANSITION.search(folded) and not is_chinese(folded)
    if _PAST.search(folded) or not (in_present_tense or _FUTURE.search(folded)):
        return None
    return start_day(period, today, in_past=False)
