"""Nothing that is said in a pause is remembered after it, by any route."""

import json
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from memories.actions.maintenance.sweep import sweep
from memories.models import Message, PausePeriod
from tests.support.cast import OWNER, assistant, days_ago, tables_holding, user

CANOE = "Remember, I own a canoe."


@pytest.fixture
def word(org, judging):
    return f"quince{org.id}x"


@pytest.fixture
def secret(word):
    return [user(f"Remember, I am allergic to {word}."), assistant(f"No {word}, then.")]


def say_in_a_pause(org, *turns, **fields):
    org.host.pause()
    org.agent.post(*turns, **fields)
    org.host.pause(False)


def remembered(org):
    org.work(days_later=1)
    return json.dumps([org.agent.listed(f"memories?owner_id={OWNER}"), org.admin.listed("reviews")])


def test_a_yes_confirms_neither_a_paused_turn_nor_the_one_before_it(org, word):
    org.agent.say(assistant("So you live in Leeds, right?"))
    say_in_a_pause(org, assistant(f"So you are allergic to {word}, right?"))
    assert org.agent.say("Yes, that's right.") == []


def test_a_language_model_is_never_shown_a_paused_turn(org, word, secret, chat):
    say_in_a_pause(org, *secret)
    org.agent.say(CANOE)
    assert "canoe" in str(chat.requests)
    assert word not in str(chat.requests)


@pytest.mark.parametrize("where", ["chat-1", "chat-2"])
@pytest.mark.parametrize("end", [False, True])
def test_a_resent_history_teaches_only_what_came_after(org, word, secret, where, end):
    say_in_a_pause(org, *secret, assistant("Anything else?"), end=end)
    history = [*secret, CANOE]
    assert word not in str(org.agent.post(*history, session_id=where, dry_run=True))
    org.agent.post(*history, session_id=where)
    assert "canoe" in (found := remembered(org))
    assert word not in found


def test_what_is_said_anew_after_the_pause_is_remembered(org, word, secret):
    say_in_a_pause(org, *secret)
    org.agent.post(secret[0], assistant("I will keep that in mind."))
    assert word in remembered(org)


def test_a_message_that_is_posted_late_is_judged_by_when_it_was_said(org, word, secret):
    org.host.pause()
    during = timezone.now().isoformat()
    org.host.pause(False)
    org.agent.post(user(CANOE, at=days_ago(1)), secret[0] | {"at": during})
    org.agent.post(secret[1], "Yes, that's right.", end=True)
    assert "canoe" in remembered(org)
    assert tables_holding(word) == set()


def test_a_speakers_pause_holds_under_a_company(org, word, secret):
    org.host.pause(owner_id="lin")
    org.agent.post(secret[0] | {"speaker_owner_id": "lin"}, CANOE)
    assert "canoe" in (found := remembered(org))
    assert word not in found
    write = {"owner_id": OWNER, "content": word, "source": {"speaker_owner_id": "lin"}}
    assert org.agent.status("POST", "memories", write) == 409


@pytest.mark.parametrize("over", ["ended", "quiet"])
def test_paused_words_serve_the_context_until_the_conversation_is_over(org, word, secret, over):
    org.agent.post("hello")
    say_in_a_pause(org, *secret)
    sweep(org.operator)
    assert word in json.dumps(org.agent.context()["messages"])

    if over == "ended":
        org.agent.post(end=True)
    else:
        org.backdate(Message, "stored_at", 0.05)
        sweep(org.operator)
    assert (tables_holding(word), org.agent.transcript()) == (set(), ["hello", "", ""])


def test_a_legal_hold_keeps_paused_words(org, word, secret):
    say_in_a_pause(org, *secret)
    org.compliance.ok("POST", "legal-holds", {"owner_id": OWNER})
    org.agent.post(end=True)
    assert tables_holding(word) == {"memories_message"}


def test_erasing_everything_takes_the_id_and_leaves_the_pause(org, word):
    org.agent.write("Likes tea.", owner_id=word)
    browser = org.host.panel(owner_id=word)
    browser.post("/panel/data/pause")
    browser.post("/panel/data/erase", {"sure": "on"})
    assert tables_holding(word) == set()

    write = {"owner_id": word, "content": "Likes gin."}
    assert org.agent.status("POST", "memories", write) == 409
    org.host.panel(owner_id=word).post("/panel/data/pause", {"paused": "no"})
    assert org.agent.status("POST", "memories", write) < 300


@pytest.mark.parametrize("paused", [False, True])
def test_a_link_to_some_namespaces_can_neither_pause_nor_resume(org, paused):
    org.host.pause(paused)
    browser = org.key("host", namespaces=["default"]).panel()
    assert "/panel/data/pause" not in browser.get("/panel/data").text
    form = {"paused": "no" if paused else "yes"}
    assert browser.post("/panel/data/pause", form).status_code == 403
    assert org.admin.ok("POST", "owners/search", {"text": OWNER})["results"][0]["paused"] == paused


def test_an_upgrade_finds_earlier_pauses_in_the_audit_log(org, word, secret):
    org.agent.post("hello")
    say_in_a_pause(org, *secret)
    org.agent.post("bye")
    org.host.pause()
    migration = import_module("memories.migrations.0006_pauses_from_the_audit_log")
    with org.rows():
        PausePeriod.objects.all().delete()
        Message.objects.update(paused=False)
        migration.record_pauses(apps, SimpleNamespace(connection=connection))
        ends = PausePeriod.objects.order_by("started_at").values_list("ended_at", flat=True)
        assert [end is None for end in ends] == [False, True]
    org.agent.post(end=True)
    assert org.agent.transcript() == ["hello", "", "", "bye"]
