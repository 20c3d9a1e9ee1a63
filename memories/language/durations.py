"""From when and until when a statement says that it holds.

A wrong end would silently retire a lasting fact, so only plain wordings count.
"""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from memories.language.dates import date_phrases, without_dates
from memories.language.periods import Period, Phrase, phrases_ahead
from memories.language.sentences import fold_in_place

_CONTEXT = 24  # characters on either side of a date that say what it is for
_MONTH = 31
_YEARS = range(1000, 2999)  # "until 9999-12-31" is a way of saying that there is no end

# The patterns run on a date in angle brackets with its context, such as "on leave until <friday>".
_END_OF = r"(?:(?:the )?end of (?:the )?)?"
_UNTIL = re.compile(
    rf"\b(?:until|till|til|through|thru|for the rest of) {_END_OF}<|<(?:until|till) "
    r"|\b(?:until|till|through) (?:the )?end <of "
    r"|(?<![改推延迟挪调换移定排约拖搬等直寄送收提看听想说谈聊快])(?<!提前)[到至]<[^>]{0,40}>(?!才)"
    r"|直到<[^>]{0,40}>(?![^,。]{0,24}才)"
    r"|>[底末]?[之以]?前[^,。]{0,4}(?:都|一直|暂|先|不|别)"
)
_NOT_UNTIL = re.compile(
    r"\b(?:wait|start|begin|due|open)\w{0,4}\b[^,.]{0,40}(?:until|till)"
    r"|\b(?:go|going|went|get|getting|got|look\w*|read\w*) through"
    r"|\b(?:mon|tues?|wed|thu|thurs?|fri)\.? (?:through|thru|until|till)"
)
# "I never liked coffee until this week" and "这三年我一直住在北京" tell what has been so far.
_SO_FAR = re.compile(
    r"\b(?:never|was|were|had|did|(?:was|were|had|did|have|has)n't|been)\b"
    r"|已经|从[来没未]|这.{1,3}(?:年|个月.{0,8}(?:了|一直))"
)
_TODAY = re.compile(r"today|今[天日]")
_RANGE = re.compile(r" ?(?:to|until|till|through|[-~–到至]) ?")
# Opening hours and seasons come round again, and "from Monday to Friday" may only move a meeting.
_RECURRING = re.compile(
    r"\b(?:every|each|usually|always|moved|changed|pushed)\b|day (?:to|through|-) ?\w+day"
    r"|每|通常|一般|平时|[改推挪]|(?:周|星期|礼拜).[到至~-](?:周|星期|礼拜)"
    r"|\b(?:birthday|anniversary|(?:fiscal|financial|tax|school) year)\b|生日|纪念日|[财学]年"
)
_EVERY = re.compile(r"\b(?:every|each) (?:year|month|summer|winter)|每[年个月]")
_SINCE = re.compile(r"\bsince <|<since |>以来")
_FROM = re.compile(
    r"\b(?:starting|beginning|effective|as of|as from)(?: from| on| in)?(?: the)? <"
    r"|(?:^|[,.;:] |\b(?:but|and|so) )<?from |\bfrom <[^>]{0,40}>(?: on|[,.!]|$)"
    r"|(?:\bstarting|\bbeginning) <in |>初?份?(?:起(?![床飞草诉来])|开始(?!的)|生效)"
)
# "An invoice from March 3" is dated then. Nothing begins.
_THING_FROM = re.compile(r"\b(?:an?|the|my|our|this|that) \w{1,20} from <(?!next|tomorrow)")
_AFTER = re.compile(r"(?:^|[,.;] )(?:after <|<after )|>[之以]?后(?![面来])")
_PAST_TENSE = re.compile(r"\b(?:was|were|had|did|didn't|used to|lived|worked)\b|曾|以前")
_WILL = re.compile(r"'ll\b|\b(?:will|going to|moving)\b|[将会要改搬换]")
# In "I don't eat meat, so no steak tonight", the end belongs to only one of two statements.
_OWN_CLAUSE_BEFORE = re.compile(r"(?:\b(?:i|my)\b|我)[^,.;。]{0,200}(?:[,.;。]|[而并]且)")
_OWN_CLAUSE_AFTER = re.compile(r"[,.;。][^,.;。]{0,200}(?:\b(?:i|my)\b|(?<![给找跟])我)")
_BARE_UNTIL = re.compile(r", ?(?:(?:一直|[上做干用])?到|until |till )$")
_ALREADY = re.compile(
    r"\b(?:was|were|had|did|been|used to|started|began|(?:have|has|'ve) \w+ed)\b"
    r"|就|已经?|一直|曾|开始[^,。]{0,12}的(?:[,。]|$)"
)
# "本周不收货" holds for that week. "今天才知道我对花生过敏" does not end tonight.
_FOR_NOW = re.compile(
    r"\b(?:away|off|out|closed|busy|unavailable|on (?:leave|vacation|holiday|call)|just for"
    r"|only|can't|cannot|won't|don't|no"
    r"|(?:working|staying|travell?ing|covering))\b"
    r"|>(?:期间|假期)?[^,。]{0,4}?(?:不|(?<![特分告性级类])别|没空|没时间|暂|先|只|都在|在家"
    r"|(?<!退)休|请假|出差|停|关门|闭店|值班|有空)"
)
# "周一不要给我打电话" may well mean every Monday. "I'm away on Monday" means the coming one.
_ANY_WEEK = re.compile(r"<(?:[a-z]{3,6}day|(?:周|星期|礼拜).)>")
_AN_ABSENCE = re.compile(r"\b(?:away|out|on (?:leave|vacation|holiday))\b|[请休]假|出差")
_LASTING = re.compile(
    r"\b(?:now on|any ?more|ever|never|always|since|[a-z]{2,}(?<!clos)(?<!book)(?<!ne)ed|was|were"
    r"|had|got|found|bought|went|left|quit|told|said|took|made|met|lost|ran|saw|came"
    r"|(?:my|our) only)\b"
    r"|[了才刚再]|以后|今后|永远|一直|开始|发现|知道|已经"
)


class Duration(NamedTuple):
    #: Both days are included. None leaves that side open.
    first: date | None = None
    last: date | None = None


def stated_duration(text: str, today: date) -> Duration:
    text = without_dates(text)
    folded = fold_in_place(text).replace("’", "'")
    in_past = _ALREADY.search(folded) is not None
    first = last = previous = None
    found = list(_phrases(text, folded, today))
    if any(day.year not in _YEARS for p in found for day in (p.period.first, p.period.last)):
        return Duration()
    for phrase in found:
        period, context = phrase.period, _context(folded, phrase)
        if previous and _RANGE.fullmatch(folded, previous.end, phrase.start):
            if _RECURRING.search(folded):
                return Duration()
            last = period.coming(today).last
            first = previous.period.latest(last + timedelta(1)).first
        elif phrase.rolling or (_UNTIL.search(context) and not _NOT_UNTIL.search(folded)):
            # "这两个月" looks back in a sentence that tells what has happened.
            looks_back = phrase.rolling and _LASTING.search(folded)
            of_another = _OWN_CLAUSE_BEFORE.search(_BARE_UNTIL.sub("", folded[: phrase.start]))
            if not (looks_back or of_another or _is_up_to_now(phrase, folded, today)):
                is_over = _PAST_TENSE.search(folded)
                last = (period.latest(today) if is_over else period.coming(today)).last
        elif _SINCE.search(context):
            first = start_day(period, today, in_past=True)
        elif _FROM.search(context) and not _THING_FROM.search(context):
            first = start_day(period, today, in_past=in_past)
        elif _AFTER.search(context) and not in_past:
            if not period.yearly or _WILL.search(folded) or is_soon(period, today):
                first = period.coming(today).last + timedelta(1)
        elif len(found) == 1 and _is_only_for(phrase, context, folded, today):
            period = period.coming(today)
            first, last = (period.first if period.first > today else None), period.last
        previous = phrase
    # "I lived there until 2020" was about the past when it was said, and stays true.
    if last and (last < today or (first and last < first) or _EVERY.search(folded)):
        return Duration()
    return Duration(first, last)


def _phrases(text: str, folded: str, today: date) -> Iterator[Phrase]:
    named = list(date_phrases(text, today))
    ahead = [
        each
        for each in phrases_ahead(folded, today)
        # Where two forms match, the longer is the more exact: "July 3-10", not "July 3".
        if all(
            other.end <= each.start or each.end <= other.start or _within(other, each)
            for other in named
        )
    ]
    named = [o for o in named if not any(o.start < e.end and e.start < o.end for e in ahead)]
    yield from sorted(named + ahead, key=lambda phrase: phrase.start)


def _within(inner: Phrase, outer: Phrase) -> bool:
    longer = outer.end - outer.start > inner.end - inner.start
    return longer and outer.start <= inner.start and inner.end <= outer.end


def _context(folded: str, phrase: Phrase) -> str:
    start, end = phrase.start, phrase.end
    before, after = folded[max(0, start - _CONTEXT) : start], folded[end : end + _CONTEXT]
    return f"{before}<{folded[start:end]}>{after}"


def start_day(period: Period, today: date, *, in_past: bool) -> date:
    """A day or a month with no year is the coming one, unless it has only just been."""
    latest, coming = period.latest(today).first, period.coming(today).first
    just_been = (today - latest).days <= 2 * _MONTH
    return latest if coming > today and (in_past or just_been) else coming


def is_soon(period: Period, today: date) -> bool:
    """Whether a date with no year comes round within a few months, and so hardly means the last."""
    return 0 < (period.coming(today).first - today).days <= 4 * _MONTH


def _is_up_to_now(phrase: Phrase, folded: str, today: date) -> bool:
    """Whether an "until" leads up to the present, and says nothing of an end."""
    words = folded[phrase.start : phrase.end]
    if phrase.rolling and not words.startswith("这"):
        return False
    has_begun = not phrase.period.yearly and phrase.period.first <= today
    return has_begun and bool(_TODAY.fullmatch(words) or _SO_FAR.search(folded))


def _is_only_for(phrase: Phrase, context: str, folded: str, today: date) -> bool:
    period = phrase.period.coming(today)
    is_at_hand = phrase.relative or (period.first - today).days <= 2 * _MONTH
    return (
        is_at_hand
        and (period.last - period.first).days < _MONTH
        and _FOR_NOW.search(context) is not None
        and not (_ANY_WEEK.search(context) and not _AN_ABSENCE.search(context))
        and not (_LASTING.search(folded) or _RECURRING.search(folded))
        and not _OWN_CLAUSE_BEFORE.search(folded, 0, phrase.start)
        and not _OWN_CLAUSE_AFTER.search(folded, phrase.end)
    )
