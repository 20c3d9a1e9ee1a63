"""Rewrites "yesterday" and "上周五" as dates, so that a statement stays true when read later."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from memories.language.periods import Period, phrases
from memories.language.sentences import fold_in_place
from memories.language.spelling import HAS_HAN


class Resolved(NamedTuple):
    text: str
    #: The first day of the first definite period that the text names.
    day: date | None


_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_PARTS_OF_DAY = {"night": "the night of ", "morning": "the morning of "}
_CONTEXT = 16  # characters on either side that decide how a phrase reads

# Phrases to leave as they are, since a wrong date is worse than a relative one. The patterns run on
# the phrase in angle brackets with its context, such as "every <last friday> we".
_NOT_A_DATE = re.compile(
    # Recurring, or counted from some other day: "every last Friday", "my last year at school".
    r"\b(?:every|each|my|our|his|her|their|your|the) <(?:last|next|previous)|每个?月?的?<"
    # Part of a longer or a vaguer number: "twenty two years ago", "两三天前".
    r"|(?:\d[.-]|(?:ty|half|or|to|hundred)[ -])<[^>]*ago>|[几数多百千.~到至-]<[^>]*前>"
    r"|<[一二两三四五六七八九]{2}[^>]*前>|(?:提前|[须需要]在?)<[^>]*前>"
    # Characters that belong to the words on either side: "说明|天气", "成本|月报".
    r"|[说证聪发表声透文]<明|[如至当]<今|[过失除减]<去|[提当从]<前|[最今往大]<后"
    r"|[日成基版根样文脚资]<本|[以加网]<上|[以线]<下|周>[围边期]|月>[球亮饼]"
    # Part of a name or a path.
    r"|[/_=@\"“《]<|>[/_(]|>\.[a-z]"
)
_NEEDS_NO_PREPOSITION = re.compile(
    r"\b(?:since|until|till|by|from|for|before|after|of|on|in|at|to|than|through|during|about"
    r"|around|early|late|is|was)[ ]<|>(?:'s| is\b| was\b| will\b| has\b)"
)


def resolve(text: str, today: date) -> Resolved:
    folded = fold_in_place(text)
    pieces, days, done = [], [], 0
    for start, end, period, relative, rolling in sorted(phrases(folded, today)):
        words = folded[start:end]
        if period.yearly and words.startswith("last "):  # "last May"
            year = today.year - (period.first.month >= today.month)
            period, relative = Period(*period.spans([year])[0]), True
        if rolling or period.yearly:
            continue
        if relative:
            before = folded[max(0, start - _CONTEXT) : start]
            context = f"{before}<{words}>{folded[end : end + _CONTEXT]}"
            in_a_name = text[start].isupper() and before[-2:-1].isalpha() and not text.isupper()
            if in_a_name or _NOT_A_DATE.search(context):
                continue
            if "weekend>" in context or re.search("(?:周|星期|礼拜)>末", context):
                period = Period(period.last - timedelta(1), period.last)
                end += ">末" in context
            if HAS_HAN.search(words):
                written = _in_chinese(period) + (words[-1] if words[-1] in "早晚" else "")
            else:
                written = _in_english(period, words, context)
                if text[start].isupper():
                    written = written[0].upper() + written[1:]
            # "The day before yesterday" loses its article too.
            start -= 4 * (words.startswith("day ") and before.endswith("the "))
            pieces += [text[done:start], written]
            done = end
        days.append(period.first)
    return Resolved("".join(pieces) + text[done:], days[0] if days else None)


def _in_chinese(period: Period) -> str:
    first, last, _ = period
    match (last - first).days + 1:
        case 1:
            return f"{first.year}年{first.month}月{first.day}日"
        case 2 | 7:
            return f"{first.year}年{first.month}月{first.day}日至{last.month}月{last.day}日"
        case days if days <= 31:
            return f"{first.year}年{first.month}月"
        case days if days <= 92:
            return f"{first.year}年第{last.month // 3}季度"
    return f"{first.year}年"


def _in_english(period: Period, words: str, context: str) -> str:
    first, last, _ = period
    match (last - first).days + 1:
        case 1:
            part = next((part for word, part in _PARTS_OF_DAY.items() if word in words), "")
            preposition, name = "on", f"{part}{first}"
        case 2:
            preposition, name = "on", f"the weekend of {first}"
        case 7:
            preposition, name = "in", f"the week of {first}"
        case days if days <= 31:
            preposition, name = "in", f"{_MONTHS[first.month - 1]} {first.year}"
        case days if days <= 92:
            preposition, name = "in", f"Q{last.month // 3} {first.year}"
        case _:
            preposition, name = "in", str(first.year)
    return name if _NEEDS_NO_PREPOSITION.search(context) else f"{preposition} {name}"
