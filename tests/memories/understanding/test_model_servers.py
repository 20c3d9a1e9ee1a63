"""How a language model's server is called, and what happens when it misbehaves."""

import json

import pytest

from memories.understanding.model_reader import MEMORIES_SCHEMA
from tests.support.cast import OWNER, SESSION, user
from tests.support.chat_server import memory

SAID = "I live in Berlin."
GOOD = json.dumps({"memories": [memory(SAID)]})


@pytest.mark.parametrize("refused", [("json_schema",), ("json_schema", "json_object")])
def test_a_server_that_rejects_a_format_gets_a_plainer_one_from_then_on(org, chat, refused):
    chat.refuses = lambda request: request.get("response_format", {}).get("type") in refused
    chat.reply = GOOD
    assert org.agent.say(SAID) == [(SAID, "created")]
    assert "JSON" in chat.requests[-1]["messages"][0]["content"]
    org.agent.say("I like tea.")
    assert len(chat.requests) == len(refused) + 2


@pytest.mark.parametrize(
    "reply",
    [
        f'<think>Perhaps {{"memories": []}} will do.</think>\n{GOOD}',
        f'Not {{"memories": []}}, I think.</think>{GOOD}',
        f"Sure {{here}} it is:\n```json\n{GOOD}\n```\nAnything else?",
        json.dumps([memory(SAID)]),
        f"```json\n{json.dumps([memory(SAID)])}\n```",
        f"<think>\n[]\n</think>{json.dumps([memory(SAID)])}",
        json.dumps({"memories": [{"content": 5}, memory(SAID)]}),
    ],
)
def test_json_is_found_whatever_wraps_it(org, chat, reply):
    chat.reply = reply
    assert org.agent.say(SAID) == [(SAID, "created")]


def test_a_fact_about_think_tags_is_intact(org, chat):
    fact = "Our parser strips <think> and </think> tags."
    chat.propose(fact)
    chat.reply = f"<think>hm</think>{chat.reply}"
    assert org.agent.say(fact) == [(fact, "created")]


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        ({"reply": json.dumps(MEMORIES_SCHEMA)}, "not the JSON"),
        ({"reply": GOOD[:-30]}, "not the JSON"),
        ({"reply": f"<think>{GOOD}"}, "not the JSON"),
        ({"reply": '{"memories": [{"fact": "x"}]}'}, "None of the model's memories"),
        ({"reply": '{"memories": ["\\ud800"]}'}, "not the JSON"),
        ({"reply": "  "}, "empty"),
        ({"reply": None}, "empty"),
        ({"finish": "length"}, "cut off"),
        ({"status": 429}, "answered 429"),
        ({"body": b"<html>"}, "not a chat completion"),
        ({"body": b'{"choices": []}'}, "not a chat completion"),
    ],
)
def test_a_failure_is_visible_and_retried(org, chat, fault, error):
    chat.reply = GOOD
    vars(chat).update(fault)
    dry = org.agent.call("POST", "messages", SESSION | {"messages": [user(SAID)], "dry_run": True})
    assert (dry.status_code, dry.json()["code"]) == (502, "model_failed")
    posted = org.agent.post(SAID, wait=True)
    assert (posted["results"], posted["job"]["status"]) == (None, "failed")
    assert error in posted["job"]["error"]

    vars(chat).update(reply=GOOD, status=200, finish="stop", body=None)
    org.work(days_later=1)
    assert (org.agent.job(posted)["status"], org.agent.contents()) == ("done", [SAID])


def test_extra_body_fields_are_a_setting(org, chat):
    chat.reply, chat.refuses = GOOD, lambda request: request.get("enable_thinking") is not False
    posted = org.agent.post(SAID, wait=True)
    assert "answered 400" in posted["job"]["error"]
    with chat.configured(LLM_EXTRA_BODY={"enable_thinking": False}):
        org.agent.ok("POST", f"jobs/{posted['job']['id']}/retry")
        org.work()
    assert org.agent.contents() == [SAID]


FACTS = [
    "I own a red canoe.",
    "My sister is a pilot.",
    "I am allergic to figs.",
    "I play the oboe.",
]


def quoting_each_turn(request):
    if not (material := request["messages"][1]["content"]).startswith("{"):
        return "hello"
    turns = [turn["text"] for turn in json.loads(material)["turns"] if turn["new"]]
    return json.dumps({"memories": list(map(memory, turns))})


def extractors(org):
    stored = org.agent.listed(f"memories?owner_id={OWNER}")
    return {m["content"]: org.agent.versions(m)[0]["sources"][0]["extractor"] for m in stored}


def test_a_turn_that_moderation_flags_is_read_locally_and_holds_up_no_other(org, chat):
    chat.reply_to, chat.refuses = quoting_each_turn, lambda request: "pilot" in str(request)
    org.agent.say(*FACTS[:3])
    org.agent.say(FACTS[3])  # the flagged words are now in an earlier turn and in a memory
    assert extractors(org) == dict.fromkeys(FACTS, "scripted") | {FACTS[1]: "local"}


def test_a_refusal_in_a_successful_reply_is_read_locally_too(org, chat):
    chat.reply, chat.refusal = None, "I cannot help with that."
    org.agent.say(SAID)
    assert extractors(org) == {SAID: "local"}


def test_turns_whose_reply_is_cut_off_are_sent_in_halves(org, chat):
    def reply_to(request):
        chat.finish = "length" if len(chat.material["turns"]) > 2 else "stop"
        return quoting_each_turn(request)

    chat.reply_to = reply_to
    org.agent.say(*FACTS)
    assert extractors(org) == dict.fromkeys(FACTS, "scripted")


def test_the_timeout_is_a_deadline_that_blank_lines_do_not_put_off(org, chat):
    chat.reply, chat.blank_lines = GOOD, 100
    with chat.configured(LLM_TIMEOUT=1):
        assert "in time" in org.agent.post(SAID, wait=True)["job"]["error"]
