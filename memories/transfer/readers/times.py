"""Times as programs write them and as people type them."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import parser
from django.utils.translation import gettext as _

from memories.errors import Invalid
from memories.rules.fields import YEARS
from memories.transfer.readers import problems
from memories.transfer.records import Options

_LONGEST = 80
_EXCEL_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_EXCEL_DAYS = (10_000, 100_000)
_SECONDS, _MILLISECONDS = (1e8, 1e10), (1e12, 1e13)
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?) ?([/.-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d:])")
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\(?(?:星期|周)[一二三四五六日天]\)?", " "),
        (r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号]?", r"\1-\2-\3 "),
        (r"[时点](\d\d?)分(\d\d?)秒", r":\1:\2"),
        (r"[时点](\d\d?)分?", r":\1"),
        (r"[时点]", ":00"),
        (r"(?:上午|早上|凌晨) ?([\d:]+)", r"\1 AM"),
        (r"(?:下午|晚上) ?([\d:]+)", r"\1 PM"),
        # dateutil reads GMT+8 as POSIX does, eight hours behind.
        (r"(?:GMT|UTC)(?=[+-]\d)", ""),
    )
]
# A value that reads differently under these two leaves out its year, month or day.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001


def moment(value: Any, options: Options, place: str) -> str | None:
    """ISO 8601 with an offset, or None for what is not a whole date."""
    try:
        found = _parse(value, options, place)
        if found and not found.tzinfo:
            found = found.replace(tzinfo=ZoneInfo(options.time_zone))
        return found.isoformat() if found and found.year in YEARS else None
    except (ValueError, ArithmeticError, OSError):
        return None


def order_shown_by(value: Any) -> str:
    """Which of day and month comes first, if the value can be read only one way."""
    found = _year_last(value)
    if found and int(found[3]) > 12 >= int(found[1]):
        return "month_first"
    # Not with a short year: 26/05/03 is also how May 2026 is written in China.
    if found and int(found[1]) > 12 >= int(found[3]) and len(found[4]) == 4:
        return "day_first"
    return ""


def is_ambiguous(value: Any) -> bool:
    found = _year_last(value)
    if not found or order_shown_by(value):
        return False
    first, second = int(found[1]), int(found[3])
    return 0 < second <= 12 and first > 0 and first != second


def ambiguous(value: str, place: str) -> Invalid:
    found = _year_last(value)
    cause = _(
        "The date %(value)s can be read in more than one way. Say whether the day or the month "
        "comes first, or write dates as 2026-05-03."
    )
    return problems.at(place, cause % {"value": found[0] if found else ""})


def _year_last(value: Any) -> re.Match[str] | None:
    return _YEAR_LAST.search(_folded(value)) if isinstance(value, str) else None


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split()) if len(text) <= _LONGEST else ""


def _parse(value: Any, options: Options, place: str) -> datetime | None:
    if isinstance(value, date):
        return datetime.fromisoformat(value.isoformat())
    if type(value) in (int, float):
        return _from_number(value)
    if not isinstance(value, str) or not (text := _folded(value)):
        return None
    if re.fullmatch(r"\d+(?:[.,]\d+)?", text):
        return _from_number(float(text.replace(",", ".")))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if not options.date_order and is_ambiguous(text):
        raise ambiguous(text, place)
    if found := _YEAR_LAST.search(text):
        day_first = (order_shown_by(text) or options.date_order) == "day_first"
        day, month = (found[1], found[3]) if day_first else (found[3], found[1])
        year = parser.parserinfo().convertyear(int(found[4]))
        text = text.replace(found[0], f"{date(year, int(month), int(day))} ")
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    one, other = (parser.parse(text, default=default, tzinfos=_zone) for default in _DEFAULTS)
    return one if one == other else None


def _zone(name: str | None, offset: int | None) -> timezone | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name:
        raise ValueError("a name such as CST stands for several zones")
    return None


def _from_number(number: float) -> datetime | None:
    if _SECONDS[0] <= number < _SECONDS[1]:
        return datetime.fromtimestamp(number, UTC)
    if _MILLISECONDS[0] <= number < _MILLISECONDS[1]:
        return datetime.fromtimestamp(number / 1000, UTC)
    if _EXCEL_DAYS[0] <= number < _EXCEL_DAYS[1]:
        return _EXCEL_EPOCH + timedelta(seconds=round(number * 86_400))
    digits = f"{number:.0f}"  # 20260503, or 20260503093000
    return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
