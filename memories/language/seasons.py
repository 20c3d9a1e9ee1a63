"""The parts of a year that have names: seasons, quarters, halves and festivals."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import lru_cache, partial

from dateutil.easter import easter
from dateutil.relativedelta import TH, relativedelta

#: Gives the first and the last day of something in a year.
InYear = Callable[[int], tuple[date, date]]


def _months(first: int, count: int, year: int) -> tuple[date, date]:
    start = date(year, first, 1)
    return start, start + relativedelta(months=count, days=-1)


def _days(day_in: Callable[[int], date], before: int, after: int, year: int) -> tuple[date, date]:
    return day_in(year) - timedelta(before), day_in(year) + timedelta(after)


def _fixed(month: int, day: int, before: int = 0, after: int = 0) -> InYear:
    return partial(_days, lambda year: date(year, month, day), before, after)


def _lunar(month: int, day: int, before: int = 0, after: int = 0) -> InYear:
    return partial(_days, partial(_from_lunar, month, day), before, after)


@lru_cache(1024)
def _from_lunar(month: int, day: int, year: int) -> date:
    from lunar_python import Lunar  # its tables take a while to load

    solar = Lunar.fromYmd(year, month, day).getSolar()
    return date(solar.getYear(), solar.getMonth(), solar.getDay())


# Seasons are the northern hemisphere's, by whole months. A winter belongs to the year it begins in.
_BY_PATTERN: dict[str, InYear] = {
    "spring festival|(?:chinese|lunar) new year|春节|过年": _lunar(1, 1, before=1, after=6),
    "除夕|年三十": _lunar(1, 1, before=1, after=-1),
    "lantern festival|元宵节?": _lunar(1, 15),
    "dragon boat festival|端午节?": _lunar(5, 5, before=1, after=1),
    "七夕": _lunar(7, 7),
    "mid-autumn(?: festival)?|中秋节?": _lunar(8, 15, before=1, after=1),
    "重阳节": _lunar(9, 9),
    "qingming|清明节?": _fixed(4, 4, after=2),
    "new year's eve|跨年夜?": _fixed(12, 31),
    "new year(?:'s(?: day)?)?|元旦": _fixed(1, 1),
    "valentine's(?: day)?|情人节": _fixed(2, 14),
    "五一|劳动节": _fixed(5, 1, after=4),
    "golden week|国庆节?": _fixed(10, 1, after=6),
    "halloween|万圣节": _fixed(10, 31),
    "双十一|双11": _fixed(11, 11),
    "christmas|xmas|圣诞节?": _fixed(12, 25, before=1, after=1),
    "easter|复活节": partial(_days, easter, 2, 1),
    "thanksgiving|感恩节": partial(
        _days, lambda y: date(y, 11, 1) + relativedelta(weekday=TH(4)), 0, 3
    ),
    "spring|春[天季]": partial(_months, 3, 3),
    "summer|夏[天季]": partial(_months, 6, 3),
    "autumn|fall|秋[天季]": partial(_months, 9, 3),
    "winter|冬[天季]": partial(_months, 12, 3),
    "暑假": partial(_months, 7, 2),
    "寒假": partial(_months, 1, 2),
    "q1|first quarter|第?[一1]季度": partial(_months, 1, 3),
    "q2|second quarter|第?[二2]季度": partial(_months, 4, 3),
    "q3|third quarter|第?[三3]季度": partial(_months, 7, 3),
    "q4|fourth quarter|第?[四4]季度": partial(_months, 10, 3),
    "h1|上半年": partial(_months, 1, 6),
    "h2|下半年": partial(_months, 7, 6),
}
_COMPILED = [(re.compile(pattern), in_year) for pattern, in_year in _BY_PATTERN.items()]
NAMES = "|".join(_BY_PATTERN)


def part_of_year(name: str) -> InYear:
    """`name` is a match of `NAMES`."""
    return next(in_year for pattern, in_year in _COMPILED if pattern.fullmatch(name))
