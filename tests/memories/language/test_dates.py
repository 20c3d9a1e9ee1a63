from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.dates import resolve

TODAY = date(2024, 3, 13)  # a Wednesday


@pytest.mark.parametrize(
    ("text", "resolved", "day"),
    [
        ("I signed the lease yesterday.", "I signed the lease on 2024-03-12.", "2024-03-12"),
        ("Yesterday I ran", "On 2024-03-12 I ran", "2024-03-12"),
        ("We met the day before yesterday", "We met on 2024-03-11", "2024-03-11"),
        ("It is due by tomorrow", "It is due by 2024-03-14", "2024-03-14"),
        ("I flew last night", "I flew on the night of 2024-03-12", "2024-03-12"),
        ("I quit last Friday", "I quit on 2024-03-08", "2024-03-08"),
        ("We hiked last weekend", "We hiked on the weekend of 2024-03-09", "2024-03-09"),
        ("I start next week", "I start in the week of 2024-03-18", "2024-03-18"),
        ("I moved last month", "I moved in February 2024", "2024-02-01"),
        ("We wed last May", "We wed in May 2023", "2023-05-01"),
        ("Sales fell last quarter", "Sales fell in Q4 2023", "2023-10-01"),
        ("I left 3 years ago, back today", "I left in 2021, back on 2024-03-13", "2021-01-01"),
        ("I joined on 5 June 2020", "I joined on 5 June 2020", "2020-06-05"),
        ("我上周五签的", "我2024年3月8日签的", "2024-03-08"),
        ("我上週五簽的", "我2024年3月8日簽的", "2024-03-08"),
        ("昨晚到的，很累", "2024年3月12日晚到的，很累", "2024-03-12"),
        ("上周末去爬山", "2024年3月9日至3月10日去爬山", "2024-03-09"),
        ("下个月5号交房", "2024年4月5日交房", "2024-04-05"),
        ("去年三月入职", "2023年3月入职", "2023-03-01"),
    ],
)
def test_a_date_is_made_absolute(text, resolved, day):
    assert resolve(text, TODAY) == (resolved, date.fromisoformat(day))


@pytest.mark.parametrize(
    "text",
    [
        "I swim every Monday",
        "We meet every last Friday",
        "My birthday is on May 3",
        "In my last year at school",
        "It rained for the past three days",
        "That was twenty two years ago",
        "I read USA Today",
        'I love "Yesterday"',
        "See logs/today.txt",
        "我每天跑步，每周五游泳",
        "两三天前到的",
        "这说明天气不好",
        "成本月报",
        "这周围很安静",
        "请提前三天通知",
    ],
)
def test_what_names_no_definite_day_is_untouched(text):
    assert resolve(text, TODAY) == (text, None)


PIECES = [
    *"019十两年月日天周末前上个昨晚 ß",
    "last ",
    "the ",
    "May",
    "weekend",
    " days ago",
    "Today",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join), st.dates())
def test_any_jumble_changes_only_when_it_names_a_day(text, today):
    resolved = resolve(text, today)
    assert resolved.day or resolved.text == text
