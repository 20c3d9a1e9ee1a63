from datetime import date

import pytest

from memories.language.plans import calls_off, stated_plan

TODAY = date(2026, 7, 8)


@pytest.mark.parametrize(
    ("words", "day", "once_due"),
    [
        (
            "From 1 September, bill the Leeds office",
            "2026-09-01",
            "From now, bill the Leeds office",
        ),
        ("We switch to Postgres on August 3", "2026-08-03", "We switched to Postgres now"),
        ("I'm leaving Acme in two weeks", "2026-07-22", "I left Acme now"),
        ("I'll retire at the end of August", "2026-08-31", "I retired now"),
        ("Raj takes over on Monday", "2026-07-13", "Raj took over now"),
        ("我们十天后就升级到专业版", "2026-07-18", "我们升级到专业版了"),
        ("我九月底退休", "2026-09-30", "我退休了"),
        ("下个月开始我上夜班", "2026-08-01", "现在开始我上夜班"),
        ("我打算十月份换到朝阳区住", "2026-10-01", "我打算换到朝阳区住了"),
        ("The deadline moves to August 3", "2026-08-03", ""),
        ("I'm not moving in August after all", "2026-08-01", ""),
        ("明天的例会换到五楼", "2026-07-09", ""),
        ("I'm in the office tomorrow", "2026-07-09", ""),
    ],
)
def test_a_plan_is_worded_as_on_its_day(words, day, once_due):
    assert stated_plan(words, TODAY)[:2] == (date.fromisoformat(day), once_due)


@pytest.mark.parametrize(
    "words",
    [
        "I moved to York on 1 March",
        "New job in March, loving it",
        "I'm enjoying the flat that we bought in April",
        "I start on July 1",
        "我三月份搬到上海，主要是为了工作",
        "我九月就从那家公司离职了",
        "I learned to drive in two weeks",
        "I swim on Monday",
        "I live in York",
    ],
)
def test_what_may_have_happened_already_is_no_plan(words):
    assert stated_plan(words, TODAY) is None


@pytest.mark.parametrize("comma", ["，", ","])
def test_a_chinese_comma_ends_a_clause_in_either_width(comma):
    assert calls_off(f"想了想{comma}不搬了")
    assert not calls_off(f"房租不贵{comma}合同签了")
    assert not stated_plan(f"我现在在字节{comma}九月底转正", TODAY).is_start
