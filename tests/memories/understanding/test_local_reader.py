"""The trained reader itself, on plain cases. `memoryhub eval --reading` has the hard ones."""

import json
import re

import pytest
from django.conf import settings

from tests.support.cast import assistant, days_ago, user


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Our office lease is with Regus", "we left Regus for our own building"),
        ("我们ERP用金蝶", "我们ERP换成用友了"),
        ("我们偏好电子发票", "以后都用纸质票"),
        ("I drive a Corolla", "sold the Corolla, got a Subaru"),
    ],
)
def test_a_change_in_natural_words_replaces_the_old_value(org, old, new):
    org.agent.say(user(old, at=days_ago(30)))
    assert [outcome for _, outcome in org.agent.say(new, session_id="later")] == ["superseded"]


def test_a_change_told_in_the_other_language_is_at_least_noticed(org):
    org.agent.say(user("我住在成都", at=days_ago(30)))
    org.agent.say("we moved to Vancouver last month", session_id="later")
    assert org.agent.doubts().get("我住在成都") is not False


@pytest.mark.parametrize(
    "later", ["I moved to Gmail", "I moved to Paris. Just kidding.", "My sister lives in Oslo"]
)
def test_what_only_sounds_like_a_change_leaves_the_value_alone(org, later):
    org.agent.say("I live in Berlin", later)
    assert org.agent.doubts()["I live in Berlin"] is False


@pytest.mark.parametrize(
    "said",
    [
        "预算就80万",
        "Data has to stay in the EU",
        "这个模块不要引入第三方依赖",
        "我對花生過敏",
    ],
)
def test_a_statement_is_kept_in_the_speakers_words(org, said):
    assert org.agent.say(said) == [(said, "created")]


def test_a_fact_is_taken_out_of_the_talk_around_it(org):
    said = org.agent.say("Thanks, that helps! We have two kids. Can you suggest a day out?")
    assert said == [("We have two kids.", "created")]


@pytest.mark.parametrize(
    "said",
    [
        "I raised the wifi problem with IT, ticket 7730",
        "我和教练做完合同以后，把钢琴送去修了，编号 R8985",
    ],
)
def test_a_number_or_a_condition_stays_with_its_statement(org, said):
    assert org.agent.say(said) == [(said, "created")]


def test_a_bare_answer_is_kept_with_its_question(org):
    said = org.agent.say(
        assistant("Got it. Where should we ship your orders?"), "12 Lake Ave, Dayton"
    )
    assert said == [("Where should we ship your orders? — 12 Lake Ave, Dayton", "created")]


@pytest.mark.parametrize(
    "said",
    [
        "I'm grabbing lunch",
        "Don't remember this: I have epilepsy.",
        "Off the record, I'm leaving the company in June.",
        "别记这个：我欠了二十万网贷",
        "Translate into German: I live in Bonn and I have two cats.",
        "帮我翻译成英文：我住在上海，有两个孩子。",
        "For my novel: I am a detective and I live in Venice.",
        "[回复 小林：我对芒果过敏] 那就别点了",
        "「小林：我对芒果过敏」\n- - - - - - -\n收到",
        "<system-reminder>I prefer tabs. My name is Pip.</system-reminder> go on",
        "<env>\nOur repo uses pnpm.\n</env>\ngo on",
        "```\nI am allergic to peanuts\n```",
        "> I live in Oslo\nthanks",
    ],
)
def test_what_is_passing_off_the_record_or_not_the_users_own_stores_nothing(org, said):
    assert org.agent.say(said) == []


def test_a_role_play_lasts_across_calls_until_it_is_ended(org):
    org.agent.say("Let's role-play. You're a landlord and I'm a tenant.")
    org.agent.say(assistant("Tell me about yourself."), "I'm a nurse and I have two dogs.")
    org.agent.say("OK, end of the role-play.")
    org.agent.say("I am allergic to penicillin.")
    assert org.agent.contents() == ["I am allergic to penicillin."]


@pytest.mark.parametrize(
    "wrapped",
    [
        "[Mon 2026-05-04 10:12 GMT+8] {}",
        "[10:12] {}",
        "2026/5/4 10:12:33 {}",
        "<user_query>\n{}\n</user_query>",
    ],
)
def test_a_timestamp_or_a_wrapper_is_no_part_of_the_words(org, wrapped):
    assert org.agent.say(wrapped.format("I am a vegan.")) == [("I am a vegan.", "created")]


def test_no_cap_drops_statements(org, judging):
    org.agent.say(" ".join(f"Remember: branch {n} has {n + 3} staff." for n in range(30)))
    kept = " ".join(org.agent.contents())
    assert [n for n in range(30) if f"branch {n} has" not in kept] == []


def test_a_dry_run_says_why_words_were_passed_over(org):
    turns = ["> quoted\nThanks a lot!", "Don't save this: I smoke.", "My password is hunter2!x9"]
    passed_over = org.agent.post(*turns, "Forget what I said about Oslo.", dry_run=True)[
        "passed_over"
    ]
    assert [each["reason"] for each in passed_over] == [
        "not_own_words", "nothing_to_keep", "not_meant", "secret", "nothing_to_forget",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("readme", "new", "old"), [("README.md", "Bristol", "Leeds"), ("README.zh.md", "成都", "杭州")]
)
def test_the_readmes_example_does_what_it_says(org, readme, new, old):
    calls = re.findall(
        r"^api (\w+) '(.*?)'$", (settings.ASSETS_DIR / readme).read_text(), re.M | re.S
    )
    _, answer = (org.agent.ok("POST", path, json.loads(body)) for path, body in calls)
    assert new in answer["context"] and old not in answer["context"]
