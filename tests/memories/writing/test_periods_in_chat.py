"""Periods and plans that people state in chat, read by the real local reader."""

from datetime import UTC, datetime

import pytest
import time_machine
from django.utils import timezone

from tests.support.cast import user
from tests.support.clock import later


@pytest.mark.parametrize(
    ("today", "plan", "replaces"),
    [
        ("Invoices go to Priya", "Starting next month send invoices to Tom", True),
        ("I live in Leeds", "I'm moving to York on 1 March", True),
        ("I work at Acme", "I start at Globex on February 15", True),
        ("发票寄到北京总部", "从下个月起发票寄深圳", True),
        ("我住在北京", "我三月份要搬到上海", True),
        ("I live in Leeds", "moving to York in three weeks!", True),
        ("I teach at Hillside Primary", "I retire at the end of February", True),
        ("I work at Acme", "handed in my notice, I join Globex in March", True),
        ("My manager is Dana", "Raj takes over as my manager on Monday", True),
        ("My salary is 50k", "my salary rises to 55k on March 1", True),
        ("我在华为工作", "我月底从华为离职", True),
        ("我们是基础版", "我们两周后升级到专业版", True),
        ("我们的仓库在昆山", "仓库2月20号迁到太仓", True),
        ("I live in Leeds", "I'm leaving for Rome next week", False),
        ("I live in Leeds", "I'm going to York next month", False),
        ("I work at Acme", "I have an interview at Globex on February 15", False),
        ("I play tennis", "From next month I'm taking piano lessons", False),
        ("我住在杭州", "我下周在成都", False),
    ],
)
def test_a_plan_in_chat_replaces_a_value_on_its_day_and_no_sooner(org, today, plan, replaces):
    with time_machine.travel(datetime(timezone.now().year + 1, 1, 12, 9, tzinfo=UTC)):
        org.agent.say(today)
        assert org.agent.say(plan, session_id="later")
        assert today in org.agent.contents()
        with later(60):
            assert (today not in org.agent.contents()) == replaces


@pytest.mark.parametrize(
    ("today", "plan", "news", "stays"),
    [
        ("I live in Leeds", "I'm moving to York on 1 March", "We're not moving after all", True),
        ("I live in Leeds", "I'm moving to York on 1 March", "I move to York in May instead", True),
        ("I work at Acme", "I start at Globex on March 1", "The Globex job fell through", True),
        ("我住在北京", "我三月份要搬到上海", "搬家取消了", True),
        ("I live in Leeds", "I'm moving to York on 1 March", "My York flight got cancelled", False),
        ("我住在北京", "我三月份要搬到上海", "上海的出差取消了", False),
    ],
)
def test_a_plan_that_is_called_off_in_chat_leaves_todays_value(org, today, plan, news, stays):
    with time_machine.travel(datetime(timezone.now().year + 1, 1, 12, 9, tzinfo=UTC)):
        for session_id, words in zip("abc", (today, plan, news), strict=True):
            org.agent.say(words, session_id=session_id)
        with later(60):
            in_use = org.agent.doubts()
            assert (in_use.get(today) is False, plan in in_use) == (stays, not stays)


@pytest.mark.parametrize("by", ["api_key_id", "session_id"])
def test_a_rollback_brings_back_the_plan_that_was_called_off_in_chat(org, by):
    today, plan, rogue = "I live in Leeds", "I'm moving to York on 1 March", org.key()
    with time_machine.travel(datetime(timezone.now().year + 1, 1, 12, 9, tzinfo=UTC)):
        org.agent.say(today)
        org.agent.say(plan, session_id="plan")
        rogue.say("We're not moving after all", session_id="rogue")
        org.in_bulk("roll_back", **{by: rogue.id if by == "api_key_id" else "rogue"})
        assert org.agent.contents() == [today]
        with later(60):
            assert org.agent.contents() == [plan]


@pytest.mark.parametrize(
    ("known", "news", "stays"),
    [
        ("I live in Leeds", "We're not moving after all", True),
        ("I drive a Corolla", "I'm not selling the Corolla anymore", True),
        ("I'm married to Sam", "we called off the divorce", True),
        ("Our CRM is HubSpot", "we decided against switching to Salesforce", True),
        ("我住在北京", "不搬去上海了", True),
        ("我的手机号是13800001111", "手机号不换了", True),
        ("I'm moving to York", "We're not moving after all", False),
        ("I sell pottery on Etsy", "I'm not selling on Etsy anymore", False),
        ("I live in Leeds", "We didn't move to York after all, we moved to Hull", False),
        ("我打算搬去上海", "不搬去上海了", False),
    ],
)
def test_a_change_that_does_not_happen_ends_only_a_plan_for_it(org, known, news, stays):
    org.agent.say(known)
    org.agent.say(news, session_id="later")
    assert (org.agent.doubts().get(known) is False) == stays


@pytest.mark.parametrize(
    ("usual", "said", "meanwhile"),
    [
        ("Standup is in room 4", "Room 4 is shut until 10 February. Until then it's Zoom", "Zoom"),
        (
            "Invoices go to Priya",
            "Priya is off until March 3. In the meantime they go to Tom",
            "Tom",
        ),
        ("周会在三楼会议室开", "三楼装修到2月10号，这期间周会改线上", "线上"),
        ("快递放小区东门驿站就行", "这两周我出差，快递先放前台", "前台"),
        ("报销找小李", "小李下周休假，这期间报销找小王", "小王"),
        ("Invoices go to Priya", "Priya is off for two weeks. Until then they go to Tom", "Tom"),
        ("报销找小李", "小李休假十天，这期间报销找小王", "小王"),
    ],
)
def test_an_arrangement_for_the_meantime_ends_with_its_cause(org, usual, said, meanwhile):
    with time_machine.travel(datetime(2028, 1, 12, 9, tzinfo=UTC)):
        org.agent.say(usual)
        org.agent.say(said, session_id="later")
        with later(7):
            assert meanwhile in " ".join(org.agent.contents())
        with later(70):
            assert meanwhile not in " ".join(org.agent.contents())
            assert org.agent.doubts()[usual] is False


def test_a_price_that_spells_a_holiday_is_not_put_off_until_then(org):
    with time_machine.travel(datetime(2028, 2, 12, 9, tzinfo=UTC)):
        org.agent.say("我的房租是两千一个月")
        org.agent.say("我的房租现在是两千五一个月", session_id="later")
        assert org.agent.contents() == ["我的房租现在是两千五一个月"]


def test_chat_sets_the_period_and_keeps_the_words(org):
    at = datetime(timezone.now().year + 1, 1, 12, 9, tzinfo=UTC)
    with time_machine.travel(at):
        org.agent.say("Remember: Ship to Main Street")
        said = org.agent.say("From 1 March, ship to Lake Ave")
        assert said == [("From 1 March, ship to Lake Ave", "scheduled")]
        org.agent.say(user("I'm on leave until July 15"), user("本周不收货"))
        assert "本周不收货" in org.agent.recalled("收货")[0]
    with time_machine.travel(at.replace(month=7, day=15)):
        assert org.agent.contents() == [
            "From 1 March, ship to Lake Ave",
            "I'm on leave until July 15",
        ]
    with time_machine.travel(at.replace(month=7, day=16)):
        assert org.agent.contents() == ["From 1 March, ship to Lake Ave"]
