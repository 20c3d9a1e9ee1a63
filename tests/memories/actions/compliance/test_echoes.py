"""An erased statement also leaves other memories' quotes, and the turns that repeat it."""

import json

import pytest

from memories.actions.maintenance.sweep import sweep
from memories.models import Memory
from tests.support.cast import OWNER, assistant, tables_holding


@pytest.fixture
def word(org):
    return f"quince{org.id}x"


def cite_twice(org, word, **source):
    source |= {"text": f"I have {word} and I live in Leeds"}
    first = org.agent.write(f"Has {word}.", key="health", source=source)
    org.agent.write("Lives in Leeds.", key="home", source=source)
    return first


def quotes(org):
    return {m["key"]: m["source"]["text"] for m in org.agent.listed(f"memories?owner_id={OWNER}")}


@pytest.mark.parametrize("how", ["erasure", "purge", "hold"])
def test_a_sibling_loses_the_quote_and_keeps_its_memory(org, word, how):
    said = {"session_id": "chat-1", "message_id": "1"}
    first = cite_twice(org, word, **said)
    org.agent.write("Rents a flat.", key="flat", source=said | {"text": "I rent a flat"})
    org.agent.write("Avoids sugar.", key="diet", source={"text": f"No sugar, as I have {word}"})

    if how == "hold":
        hold = org.compliance.ok("POST", "legal-holds", {"owner_id": OWNER})
    if how == "purge":
        org.agent.delete(first)
        org.backdate(Memory, "removed_at", 31)
        sweep(org.operator)
    else:
        org.compliance.ok("POST", "erasures", {"memory_id": first["id"]})

    assert word not in json.dumps(org.agent.recall("Leeds sugar"))
    assert quotes(org) == {"home": "", "diet": "", "flat": "I rent a flat"}
    if how == "hold":
        assert "No sugar" in str(org.compliance.ok("POST", "access-requests", {"owner_id": OWNER}))
        org.compliance.ok("DELETE", f"legal-holds/{hold['id']}")
    assert tables_holding(word) == set()


def test_a_chinese_sibling_loses_the_quote(org):
    source = {"text": "我有糖尿病，住在杭州"}
    first = org.agent.write("患有糖尿病", key="health", source=source)
    org.agent.write("住在杭州", key="home", source=source)
    org.compliance.ok("POST", "erasures", {"memory_id": first["id"]})
    assert quotes(org) == {"home": ""}


@pytest.mark.parametrize(
    ("stated", "repeated"),
    [
        ("My phone number is 13912345678.", "Did you text 139-1234-5678 yet?"),
        ("My phone number is +44 7700 900123.", "Try 07700900123 again."),
        ("我的邮箱是lin@example.com", "发到 Lin@Example.com 了吗"),
    ],
)
def test_a_turn_that_repeats_a_personal_value_is_blanked(org, stated, repeated):
    memory = org.agent.write(stated, source={"session_id": "earlier"})
    org.agent.post("hello", assistant("Hi!"), repeated, assistant("Not yet."))
    org.agent.post(repeated, owner_id="teammate")
    org.compliance.ok("POST", "erasures", {"memory_id": memory["id"]})

    assert [turn["content"] for turn in org.agent.context()["messages"]] == [
        "hello",
        "Hi!",
        "Not yet.",
    ]
    assert org.agent.context(owner_id="teammate")["messages"][0]["content"] == repeated


def test_the_evidence_for_what_is_still_remembered_stays(org):
    old = org.agent.write("The trip is to Oslo.", key="trip.may")
    said = "Good news: the trip is to Oslo."
    org.agent.post(said)
    org.agent.write("In June the trip is to Oslo.", key="trip.june", source={"text": said})
    org.compliance.ok("POST", "erasures", {"memory_id": old["id"]})
    assert (org.agent.transcript(), quotes(org)) == ([said], {"trip.june": said})
