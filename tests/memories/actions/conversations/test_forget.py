"""A user asks, in the conversation itself, that something be forgotten."""

import pytest

from tests.support.cast import days_ago, user

SECRET, REQUEST = "We are closing the Leeds site.", "Please forget what I said about the closure."


@pytest.mark.parametrize(
    ("said", "request_"),
    [
        ("I'm getting divorced in the spring.", "please forget what I told you about the divorce"),
        ("我最近在看心理医生", "把我看心理医生的事忘掉吧"),
    ],
)
def test_the_memory_is_deleted_recoverably_and_the_answer_says_so(org, said, request_):
    org.agent.say(said, "I own a red canoe.")
    [result] = org.agent.post(request_, wait=True, session_id="later")["results"]
    assert (result["content"], result["outcome"], result["status"]) == (
        said,
        "forgotten",
        "deleted",
    )
    assert org.agent.contents() == ["I own a red canoe."]
    org.agent.ok("POST", f"memories/{result['id']}/restore")
    assert said in org.agent.contents()


@pytest.mark.parametrize(
    "annoyed", ["Ugh, forget it.", "never mind, I'll do it myself", "算了，不问了"]
)
def test_annoyance_deletes_nothing(org, annoyed):
    org.agent.say(SECRET)
    assert org.agent.say(annoyed) == []
    assert org.agent.doubts() == {SECRET: False}


def test_taking_back_a_change_brings_the_old_value_back(org):
    org.agent.say("I live in Berlin.")
    org.agent.say("I moved to Lisbon.")
    assert org.agent.say("scratch that, just kidding") == [("I moved to Lisbon.", "forgotten")]
    assert org.agent.doubts() == {"I live in Berlin.": False}


def test_when_it_is_not_sure_which_is_meant_the_owner_is_asked(org, judging):
    org.agent.say(SECRET)
    judging.takes_back(SECRET, REQUEST, chance=0.45)
    assert org.agent.say(REQUEST) == [(SECRET, "held")]
    assert org.agent.doubts() == {SECRET: True}
    assert "Leeds" in org.host.panel().get("/panel/questions").text


def test_a_protected_value_waits_for_a_reviewer(org, judging):
    org.host.write(SECRET, key="account.tier")
    judging.takes_back(SECRET, REQUEST)
    assert org.host.say(REQUEST) == [(SECRET, "held")]
    assert len(org.reviewer.listed("reports")) == 1


def test_a_statement_that_waits_for_review_is_forgotten_too(org, judging):
    org.agent.write(SECRET, confidence=0.5)
    judging.takes_back(SECRET, REQUEST)
    assert org.agent.say(REQUEST) == [(SECRET, "forgotten")]
    assert org.reviewer.listed("reviews") == []


def test_it_reaches_neither_another_speaker_nor_what_was_said_later(org, judging):
    judging.takes_back(SECRET, REQUEST)
    judging.takes_back(f"Ann: {SECRET}", REQUEST)
    org.agent.say(user(SECRET, speaker="Ann"))
    assert (
        org.agent.say(user(REQUEST, speaker="Bob"), user(REQUEST, speaker="Ann", at=days_ago(3)))
        == []
    )
    assert org.agent.say(user(REQUEST, speaker="Ann")) == [(f"Ann: {SECRET}", "forgotten")]


def test_a_dry_run_forgets_nothing(org, judging):
    org.agent.say(SECRET)
    judging.takes_back(SECRET, REQUEST)
    assert org.agent.post(REQUEST, dry_run=True)["results"][0]["outcome"] == "forgotten"
    assert org.agent.contents() == [SECRET]


@pytest.mark.parametrize(
    "turns",
    [["I am allergic to figs.", "Scratch that."], [SECRET, "I earn 90k. Actually, scratch that."]],
)
def test_scratch_that_takes_back_no_more_than_it_points_at(org, turns):
    org.agent.write("I am allergic to figs.")
    org.agent.say(*turns)
    assert set(org.agent.contents()) == {"I am allergic to figs.", turns[0]}
