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
