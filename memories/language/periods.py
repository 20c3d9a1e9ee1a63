"""The dates and periods that a text names, in Chinese or English."""

import calendar
import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from typing import NamedTuple

from memories.language.false_dates import is_false_date
from memories.language.seasons import NAMES, InYear, part_of_year

MOST_PERIODS = 8  # a query with more is a pasted document, and each one costs a scan


class Period(NamedTuple):
    first: date
    last: date
    yearly: bool = False  # named without a year, so any year fits
    #: For a yearly one whose days differ from year to year, such as Easter.
    in_year: InYear | None = None

    def spans(self, years: Iterable[int]) -> list[tuple[date, date]]:
        """Its first and last day, in each of some years if it names none."""
        if not self.yearly:
            return [(self.first, self.last)]
        return [
            self.in_year(year)
            if self.in_year
            else (_in_year(self.first, year), _in_year(self.last, year))
            for year in years
            if date.min.year < year < date.max.year
        ]

    def latest(self, today: date) -> "Period":
        """For a yearly period, the last one that has ended."""
        ended = [span for span in self._around(today) if span[1] < today]
        return Period(*ended[-1]) if ended else self

    def coming(self, today: date) -> "Period":
        """For a yearly period, the first one that has not ended."""
        return next((Period(*span) for span in self._around(today) if span[1] >= today), self)

    def _around(self, today: date) -> list[tuple[date, date]]:
        return self.spans(range(today.year - 2, today.year + 2))


_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS, 1)}
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBERS = {"a": 1} | {word: number for number, word in enumerate(_NUMBER_WORDS, 1)}
_DIGITS = str.maketrans("〇零一二两三四五六七八九", "001223456789")
_UNITS = {"天": "day", "日": "day", "周": "week", "星期": "week", "礼拜": "week"}
_UNITS |= {"月": "month", "季度": "quarter", "年": "year"}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}
_UNIT_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_STEPS = {
    **{"大前": -3, "前": -2, "上上": -2, "昨": -1, "去": -1, "上": -1},
    **{"今": 0, "本": 0, "这": 0, "明": 1, "下": 1, "后": 2, "下下": 2},
    **{"last": -1, "previous": -1, "this": 0, "next": 1},
    **{"day before yesterday": -2, "yesterday": -1, "last night": -1},
    **{"today": 0, "tonight": 0, "this morning": 0, "tomorrow": 1, "day after tomorrow": 2},
}

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_OF_YEAR = rf"(?:,? ?(?:of )?(?:{_YEAR}\b|(?P<step>last|this|next) year))"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)})"
_UNIT = r"(?P<unit>day|week|month|quarter|year)s?\b"
_ZH_NUMBER = r"[\d一二两三四五六七八九十]{1,3}"
_ZH_YEAR = r"(?:(?P<year>[\d〇零一二三四五六七八九]{4})|(?P<step>前|去|今|明)) ?年"
_ZH_UNIT = r"个?(?P<unit>天|周|星期|礼拜|月|季度|年)"
# Digits inside an id, such as HT-2024-03-09, are not a date.
_ALONE = r"(?<![a-z\d_/.-])"

Fields = dict[str, str]
Reader = Callable[[Fields, date], Period]


class Phrase(NamedTuple):
    """The words of a text that name a period."""

    start: int
    end: int
    period: Period
    #: Counted from today ("last week"), and so wrong when read on another day.
    relative: bool
    #: Runs up to today or from today ("the past three days").
    rolling: bool


def named_periods(folded: str, today: date) -> list[Period]:
    """The periods in folded text. Impossible dates are left out."""
    return list(dict.fromkeys(phrase.period for phrase in phrases(folded, today)))[:MOST_PERIODS]


def phrases(folded: str, today: date) -> list[Phrase]:
    """Where folded text names periods, the most specific forms first."""
    return _read(folded, today, _FORMS) if _HINT.search(folded) else []


def phrases_ahead(folded: str, today: date) -> list[Phrase]:
    """Forms that name a period only where something is said to last: "until Friday", "到月底"."""
    return _read(folded, today, _FORMS_AHEAD)


def phrases_to_come(folded: str, today: date) -> list[Phrase]:
    """Forms that name a day only in a sentence that looks ahead: "in two weeks", "on Monday"."""
    return _read(folded, today, _FORMS_TO_COME + _FORMS_AHEAD)


def lengths_ahead(folded: str, today: date) -> list[Phrase]:
    """Lengths that name no start, such as "for two weeks" and "十天", counted from today."""
    return _read(folded, today, _LENGTHS)


def _read(folded: str, today: date, forms: list[tuple[re.Pattern[str], Reader]]) -> list[Phrase]:
    found, unread = [], folded
    for pattern, read in forms:
        if not pattern.search(unread):
            continue
        characters = list(unread)
        for match in pattern.finditer(unread):
            if is_false_date(folded, *match.span()):
                continue
            # Each word is read once, by the most specific form.
            characters[match.start() : match.end()] = "|" * len(match[0])
            fields = {name: value for name, value in match.groupdict().items() if value}
            try:
                period = read(fields, today)
            except (ValueError, OverflowError):
                continue
            relative = not fields.keys().isdisjoint(("step", "count", "which"))
            found.append(Phrase(*match.span(), period, relative, rolling=read in (_past, _ahead)))
        unread = "".join(characters)
    return found


def _in_year(day: date, year: int) -> date:
    lost_leap_day = (day.month, day.day) == (2, 29) and not calendar.isleap(year)
    return date(year, day.month, day.day - lost_leap_day)


def _number(text: str) -> int:
    if known := _NUMBERS.get(text) or _MONTH_NUMBERS.get(text[:3]):
        return known
    tens, ten, ones = text.translate(_DIGITS).partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(tens)


def _unit(fields: Fields) -> str:
    unit = fields.get("unit", "day")
    return _UNITS.get(unit, unit)


def _months(year: int, month: int, count: int) -> Period:
    last = month + count - 1
    return Period(date(year, month, 1), date(year, last, calendar.monthrange(year, last)[1]))


def _shifted(today: date, unit: str, steps: int) -> Period:
    """The calendar day, week, month, quarter or year that lies some steps from today's."""
    if length := _UNIT_MONTHS.get(unit):
        year, month = divmod(((today.year * 12 + today.month - 1) // length + steps) * length, 12)
        return _months(year, month + 1, length)
    length = _UNIT_DAYS[unit]
    first = today + timedelta(steps * length - today.weekday() % length)
    return Period(first, first + timedelta(length - 1))


def _calendar_date(fields: Fields, today: date) -> Period:
    if "which" in fields:
        plain = {name: value for name, value in fields.items() if name != "which"}
        return _counted(_calendar_date(plain, today), fields["which"], today)
    yearly = "year" not in fields and "step" not in fields
    if "year" in fields:
        year = _number(fields["year"])
    else:
        year = 2000 if yearly else today.year + _STEPS[fields["step"]]  # 2000 has a 29 February
    if "part" in fields:
        in_year = part_of_year(fields["part"])
        return Period(*in_year(year), yearly, in_year if yearly else None)
    if "day" in fields:
        day = date(year, _number(fields["month"]), _number(fields["day"]))
        return Period(day, day, yearly)
    if "month" in fields:
        return _months(year, _number(fields["month"]), 1)._replace(yearly=yearly)
    return _months(year, 1, 12)


def _counted(yearly: Period, which: str, today: date) -> Period:
    """The May or the summer that "last", "this" or "next" picks."""
    latest, coming = yearly.latest(today), yearly.coming(today)
    if _STEPS[which] < 0:
        return latest
    if _STEPS[which] > 0:
        return coming if coming.first > today else yearly.coming(coming.last + timedelta(1))
    return latest if coming.first.year > today.year else coming


def _relative(fields: Fields, today: date) -> Period:
    period = _shifted(today, _unit(fields), _STEPS[fields["step"]])
    if "weekend" in fields:
        return Period(period.last - timedelta(1), period.last)
    if "day" in fields:
        day = period.first.replace(day=_number(fields["day"]))
        return Period(day, day)
    return period


def _weekday(fields: Fields, today: date) -> Period:
    name = fields["weekday"]
    number = _WEEKDAYS.index(name) if name in _WEEKDAYS else min("一二三四五六日天".index(name), 6)
    if "step" not in fields:
        day = today + timedelta((number - today.weekday()) % 7)
    elif fields["step"] == "last":
        day = today - timedelta((today.weekday() - number - 1) % 7 + 1)
    else:
        day = _shifted(today, "week", _STEPS[fields["step"]]).first + timedelta(number)
    return Period(day, day)


def _ago(fields: Fields, today: date) -> Period:
    return _shifted(today, _unit(fields), -_number(fields["count"]))


def _past(fields: Fields, today: date) -> Period:
    days = _UNIT_DAYS[_unit(fields)] * _number(fields.get("count", "1"))
    return Period(today - timedelta(days), today)


def _ahead(fields: Fields, today: date) -> Period:
    return Period(today, today + (today - _past(fields, today).first))


def _half_a_month(_fields: Fields, today: date) -> Period:
    return Period(today, today + timedelta(15))


def _hence(fields: Fields, today: date) -> Period:
    day = _ahead(fields, today).last
    return Period(day, day)


def _some_days(fields: Fields, today: date) -> Period:
    period = _calendar_date(fields, today)
    return period._replace(
        last=period.first.replace(day=max(_number(fields["last_day"]), period.first.day))
    )


def _end_of(fields: Fields, today: date) -> Period:
    last = _shifted(today, _unit(fields), 0).last
    return Period(last, last)


_PART = rf"(?P<part>{NAMES})(?![a-z\d])"
_READERS: list[tuple[str, Reader]] = [
    (rf"{_ZH_YEAR}的? ?{_PART}", _calendar_date),
    (rf"{_ALONE}{_YEAR} ?{_PART}", _calendar_date),
    (rf"{_ALONE}{_PART}{_OF_YEAR}", _calendar_date),
    (rf"(?:\b|(?=[上这下]))(?P<which>last|this|next|[上这下])[ 个]{_PART}", _calendar_date),
    # Alone, "spring", "fall" and "H1" are as likely something else.
    (rf"\b(?:in|during|over|at|for|since|until|till|from|after) (?:the )?{_PART}", _calendar_date),
    (rf"(?<![a-z\d没不])(?![a-z]){_PART}", _calendar_date),
    (rf"{_ALONE}{_YEAR}[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?(?![\d-])", _calendar_date),
    (r"(?P<step>上上|上|本|这|下)个?(?P<unit>月)" rf"(?P<day>{_ZH_NUMBER})[日号]", _relative),
    (
        rf"(?:{_ZH_YEAR}的? ?)?(?P<month>{_ZH_NUMBER}) ?月(?: ?(?P<day>{_ZH_NUMBER}) ?[日号])?",
        _calendar_date,
    ),
    (rf"(?:最近|过去|近)的?(?P<count>{_ZH_NUMBER}){_ZH_UNIT}", _past),
    (rf"(?<!\d)(?P<count>{_ZH_NUMBER}){_ZH_UNIT}[之以]?前", _ago),
    (rf"(?<![\d之以目]){_ZH_YEAR}", _calendar_date),
    (
        r"(?P<step>上上|下下|上|本|这|下)个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])",
        _weekday,
    ),
    (
        r"(?<![一晚早马线])(?P<step>上上|下下|上|本|这|下)个?(?P<unit>周|星期|礼拜|月|季度)"
        r"(?P<weekend>(?<![月度])末)?",
        _relative,
    ),
    (r"(?<![之以然目])(?P<step>大前|前|后)天", _relative),
    (r"(?P<step>昨|今|明)[天日晚早]", _relative),
    (rf"\b{_DAY} (?:of )?{_MONTH}{_OF_YEAR}?", _calendar_date),
    (rf"\b{_MONTH} (?:the )?{_DAY}{_OF_YEAR}?", _calendar_date),
    (rf"\b{_MONTH}{_OF_YEAR}", _calendar_date),
    # Alone, "May", "March" and "June" are as likely a verb or a name.
    (rf"\b(?P<which>last|this|next) {_MONTH}(?!'| be\b| not\b)", _calendar_date),
    (rf"\b(?:in|during|of|early|mid|late|since)[ -]{_MONTH}(?!')", _calendar_date),
    (rf"\b(?:in|during|of|since|until) {_YEAR}\b(?![-/.]\d)", _calendar_date),
    (rf"\b(?:last|past) {_COUNT} {_UNIT}", _past),
    (rf"\bpast {_UNIT}", _past),
    (rf"\b{_COUNT} {_UNIT} ago\b", _ago),
    (rf"\b(?P<step>last|this|next) (?P<weekday>{'|'.join(_WEEKDAYS)})\b", _weekday),
    (
        r"\b(?P<step>last|previous|this|next) (?P<unit>week|month|quarter|year)"
        r"(?P<weekend>(?<=week)end)?\b(?! of)",
        _relative,
    ),
    (r"\b(?P<step>(?:day before )?yesterday|(?:day after )?tomorrow)\b", _relative),
    (r"\b(?P<step>today|tonight|last night|this morning)\b", _relative),
]
_FORMS = [(re.compile(pattern), read) for pattern, read in _READERS]
_FORMS_AHEAD: list[tuple[re.Pattern[str], Reader]] = [
    (re.compile(rf"\b{_MONTH} (?P<day>\d\d?) ?[-–] ?(?P<last_day>\d\d?)\b"), _some_days),
    (re.compile(rf"\b(?P<day>\d\d?) ?[-–] ?(?P<last_day>\d\d?) {_MONTH}"), _some_days),
    (re.compile(rf"(?:(?<=until )|(?<=till )|(?<=through )){_MONTH}(?!')"), _calendar_date),
    (re.compile(rf"(?:(?<=starting )|(?<=^from )){_MONTH}(?!')"), _calendar_date),
    (re.compile(rf"(?<=from ){_MONTH}(?= on|,)"), _calendar_date),
    (re.compile(rf"\bfor (?:the next|the coming|another) {_COUNT} {_UNIT}"), _ahead),
    (
        re.compile(rf"(?:接下来|未来|今后|这)的?(?P<count>(?!两天){_ZH_NUMBER}){_ZH_UNIT}(?!来)"),
        _ahead,
    ),
    (
        re.compile(r"(?:(?<=end of )|(?<=rest of ))(?:the )?(?P<unit>week|month|quarter|year)"),
        _end_of,
    ),
    (re.compile(r"(?P<unit>月|年)[底末]"), _end_of),
    (re.compile(rf"(?<!every )\b(?P<weekday>{'|'.join(_WEEKDAYS)})\b"), _weekday),
    (re.compile(r"(?<!每)(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])"), _weekday),
]
_FORMS_TO_COME: list[tuple[re.Pattern[str], Reader]] = [
    (re.compile(rf"\bin (?:about )?{_COUNT} {_UNIT}(?:'? time)?"), _hence),
    (re.compile(rf"\b{_COUNT} {_UNIT} from now"), _hence),
    (re.compile(rf"(?<!\d)(?P<count>{_ZH_NUMBER}){_ZH_UNIT}[之以]?后"), _hence),
    (re.compile(rf"再过(?P<count>{_ZH_NUMBER}){_ZH_UNIT}"), _hence),
    (re.compile(rf"(?<=from ){_MONTH}(?!')"), _calendar_date),
]
_LENGTHS: list[tuple[re.Pattern[str], Reader]] = [
    (re.compile(rf"\bfor (?:about )?{_COUNT} {_UNIT}"), _ahead),
    (re.compile(rf"(?<!\d)(?P<count>{_ZH_NUMBER}){_ZH_UNIT}(?=[,.。!;]|$)"), _ahead),
    (re.compile(r"\bfor a fortnight\b|半个月(?=[,.。!;]|$)"), _half_a_month),
]
# A quick check before trying every pattern above, since most queries name no date.
_HINT = re.compile(
    r"[\d年月周天日昨今明期拜季]|day|\b(?:last|past|this|next|previous|ago|tonight|tomorrow"
    rf"|{'|'.join(_MONTH_NUMBERS)})|{NAMES}"
)
