"""Notes what "yesterday" and "上周五" mean, so that a statement stays true when it is read later.

The speaker's words are kept as they are, and the note follows them:
`I quit last Friday. (last Friday = 2024-03-08)`.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from memories.language.periods import Period, Phrase, phrases
from memories.language.sentences import fold_in_place


class Resolved(NamedTuple):
    text: str
    #: The first day of the first definite period that the text names.
    day: date | None


_CONTEXT = 16  # characters on either side that decide how a phrase reads
_NOTE = r"[^();=]{1,40} = \d{4}[-\d]{0,6}(?: ~ [-\d]{10})?"
_NOTES = re.compile(rf" \({_NOTE}(?:; {_NOTE})*\)$")
_WEEKDAY = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:周|星期|礼拜)[一二三四五六日天]"
)

# Phrases to leave as they are, since a wrong date is worse than a relative one. The patterns run on
# the phrase in angle brackets with its context, such as "every <last friday> we".
_NOT_A_DATE = re.compile(
    # Recurring, or counted from some other day: "every last Friday", "my last year at school".
    r"\b(?:every|each|my|our|his|her|their|your|the) <(?:last|next|previous)|每个?月?的?<"
    # Part of a longer or a vaguer number: "twenty two years ago", "两三天前".
    r"|(?:\d[.-]|(?:ty|half|or|to|hundred)[ -])<[^>]*ago>|[几数多百千.~到至-]<[^>]*前>"
    r"|<[一二两三四五六七八九]{2}[^>]*前>|(?:提前|[须需要]在?)<[^>]*前>"
    # Part of a name or a path.
    r"|[/_=@\"“《]<|>[/_(]|>\.[a-z]"
)


def resolve(text: str, today: date) -> Resolved:
    text = without_dates(text)
    notes, days = [], []
    for start, end, period, relative, _rolling in date_phrases(text, today):
        if not period.yearly:
            days.append(period.first)
            if relative:
                notes.append(f"{text[start:end]} = {_written(period)}")
    note = "; ".join(dict.fromkeys(notes))
    return Resolved(f"{text} ({note})" if note else text, days[0] if days else None)


def without_dates(text: str) -> str:
    """The speaker's words alone, without the note that `resolve` added."""
    return _NOTES.sub("", text) if text.endswith(")") else text


def names_a_day(text: str) -> bool:
    folded = fold_in_place(text)
    return bool(_WEEKDAY.search(folded) or phrases(folded, date(2000, 1, 1)))


def date_phrases(text: str, today: date) -> Iterator[Phrase]:
    """The phrases of a statement that do name a period, in order."""
    folded = fold_in_place(text)
    for phrase in sorted(phrases(folded, today), key=lambda each: each.start):
        start, end = phrase.start, phrase.end
        before = folded[max(0, start - _CONTEXT) : start]
        context = f"{before}<{folded[start:end]}>{folded[end : end + _CONTEXT]}"
        in_a_name = text[start].isupper() and before[-2:-1].isalpha() and not text.isupper()
        if not (phrase.rolling or (phrase.relative and (in_a_name or _NOT_A_DATE.search(context)))):
            yield phrase


def _written(period: Period) -> str:
    first, last = period.first, period.last
    days = (last - first).days + 1
    if first.day == 1 and days >= 365:
        return f"{first.year:04}"
    if first.day == 1 and days >= 28 and first.month == last.month:
        return first.isoformat()[:7]
    return str(first) if days == 1 else f"{first} ~ {last}"
