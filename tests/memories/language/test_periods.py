from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.periods import named_periods
from memories.language.spelling import fold

TODAY = date(2024, 3, 13)  # a Wednesday


def spans(text):
    periods = named_periods(fold(text), TODAY)
    found = [span for period in periods for span in period.spans(range(2023, 2024))]
    return [f"{first} {last}" if first != last else str(first) for first, last in found]


@pytest.mark.parametrize(
    ("texts", "span"),
    [
        (["2024-03-09", "2024/3/9", "2024年3月9日", "March 9th, 2024", "9 Mar 2024"], "2024-03-09"),
        (["5月3号", "五月三日", "on 3 May", "May 3", "the 3rd of May"], "2023-05-03"),
        (["十二月二十一号"], "2023-12-21"),
        (
            ["in May 2023", "2023年5月", "二〇二三年五月", "in May", "5月份"],
            "2023-05-01 2023-05-31",
        ),
        (["去年三月", "March last year"], "2023-03-01 2023-03-31"),
        (["去年", "last year", "in 2023", "2023年"], "2023-01-01 2023-12-31"),
        (["昨天", "昨晚", "yesterday", "last night", "last Tuesday", "这周二"], "2024-03-12"),
        (["前天", "the day before yesterday", "two days ago", "两天前"], "2024-03-11"),
        (["上周", "上个星期", "last week", "a week ago"], "2024-03-04 2024-03-10"),
        (["上周日", "上星期天"], "2024-03-10"),
        (["上个月", "last month"], "2024-02-01 2024-02-29"),
        (["上个月5号"], "2024-02-05"),
        (["上季度", "last quarter"], "2023-10-01 2023-12-31"),
        (["最近三天", "the past 3 days"], "2024-03-10 2024-03-13"),
        (["2月29日"], "2023-02-28"),
    ],
)
def test_a_period_is_read(texts, span):
    assert {text: spans(text) for text in texts} == {text: [span] for text in texts}


@pytest.mark.parametrize(
    "text",
    [
        "May I ask?",
        "HT-2024-03-09",
        "HT-2024-0137",
        "2024-02-31",
        "13月",
        "三个月的试用期",
        "之前天气好",
    ],
)
def test_what_is_not_a_date_names_no_period(text):
    assert spans(text) == []


def test_several_periods_are_all_read():
    assert spans("5月3号和5月9号") == ["2023-05-03", "2023-05-09"]


PIECES = [*"0129十二两〇年月日号天周前上个去 -/", "2024", "999", "may", "last", "years ago", "in"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_jumble_gives_only_valid_periods(text):
    assert all(period.first <= period.last for period in named_periods(text, TODAY))
