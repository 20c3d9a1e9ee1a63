"""What a legal hold keeps, and what an erasure under one takes out of sight."""

import json

import pytest

from memories.actions.maintenance.retention import purge_old_records
from memories.actions.maintenance.sweep import sweep
from memories.browse import owners
from memories.evaluation.feedback import recall_set
from memories.models import Memory, Message, Session, Version
from tests.support.cast import OWNER, SESSION, tables_holding, user
from tests.support.transfer import exported, sheet, upload


@pytest.fixture
def word(org):
    return f"quince{org.id}x"


def place(org, owner=OWNER):
    return org.compliance.ok("POST", "legal-holds", {"owner_id": owner})["id"]


def lift(org, hold):
    org.compliance.ok("DELETE", f"legal-holds/{hold}")


def erase(org, **what):
    return org.compliance.ok("POST", "erasures", what)


def now(org, receipt):
    return org.compliance.ok("GET", f"erasures/{receipt['id']}")


def lin_speaks(org, word):
    said = user(f"Remember, our warehouse is in {word}.", speaker_owner_id="lin")
    return org.agent.post(said, wait=True)["results"][0]


def stated_twice(org, word):
    org.agent.write("Likes tea.", source={"session_id": "chat-1", "text": f"Tea, with {word}."})
    return org.agent.write("Likes tea.", source={"session_id": "chat-2"})


def test_a_quote_in_a_memory_that_stays_is_withheld_too(org, word):
    memory, hold = stated_twice(org, word), place(org)
    erase(org, **SESSION)

    assert word not in json.dumps(org.admin.versions(memory)) + exported(org).decode()
    assert word in json.dumps(org.compliance.ok("POST", "access-requests", {"owner_id": OWNER}))
    lift(org, hold)
    assert (tables_holding(word), org.agent.contents()) == (set(), ["Likes tea."])


@pytest.mark.parametrize("what", [SESSION, {"owner_id": "lin"}])
def test_a_deferred_erasure_counts_as_a_prompt_one_does(org, outsider, word, what):
    for each in (org, outsider):
        stated_twice(each, word)
        lin_speaks(each, word)
        each.agent.write("Uses vim.", key="editor")
        each.agent.write("Uses ed.", key="editor", source={"session_id": "chat-1"})
    hold = place(org)
    deferred = erase(org, **what)
    lift(org, hold)
    late, prompt = now(org, deferred)["counts"], erase(outsider, **what)["counts"]
    assert {k: n for k, n in late.items() if n} == {k: n for k, n in prompt.items() if n}


def test_a_withheld_owners_name_and_queries_are_out_of_use(org, word):
    [shared] = org.share("handbook", "Refunds take a week.")
    org.agent.write("Likes tea.", owner_name=word)
    recall_id = org.admin.recall("refunds", namespaces=["handbook"])["recall_id"]
    wrong = {"memory_id": shared["id"], "wrong": True, "query": word}
    org.admin.ok("POST", f"recall/{recall_id}/feedback", wrong)
    hold = place(org)
    erase(org, owner_id=OWNER)
    org.agent.write("Is back.")

    assert word not in exported(org).decode()
    with org.rows():
        assert recall_set()[0].probes == []
    lift(org, hold)
    assert tables_holding(word) == set()


def test_a_stand_in_is_never_listed(org):
    upload(org, sheet("Likes tea."))
    place(org)
    erase(org, owner_id=OWNER)
    with org.rows():
        assert [owner.external_id for owner in owners(org.operator)] == [OWNER]


def test_what_is_withheld_is_left_as_it_is(org):
    org.agent.write("May like gin.", confidence=0.5)
    org.agent.write("Likes tea.", ttl=60)
    org.agent.write("Likes rum.")
    retired = org.in_bulk("retire", contains="rum")
    place(org)
    erase(org, owner_id=OWNER)
    org.backdate(Version, "changed_at", 400)
    org.backdate(Version, "expires_at", 1)
    before = org.events()

    sweep(org.operator)
    org.admin.ok("POST", f"bulk/{retired['id']}/undo")
    assert [e for e in org.events()[len(before) :] if e.startswith(("memory", "review"))] == []


def test_a_held_owners_working_state_expires_but_is_kept(org, word):
    org.agent.ok("PUT", "state", SESSION | {"value": {"step": word}})
    hold = place(org)
    org.backdate(Session, "state_expires_at", 400)
    sweep(org.operator)
    assert word not in json.dumps(org.agent.context())
    assert tables_holding(word) == {"memories_session"}
    lift(org, hold)
    sweep(org.operator)
    assert tables_holding(word) == set()


def test_a_hold_placed_while_an_erasure_waits_holds_it_too(org, word):
    org.agent.write(f"Grows {word}.", owner_id="lin")
    lin_speaks(org, "Wuxi")
    first = place(org)
    receipt = erase(org, owner_id="lin")
    second = place(org, "lin")

    lift(org, first)
    assert (now(org, receipt)["status"], bool(tables_holding(word))) == ("deferred", True)
    lift(org, second)
    assert (now(org, receipt)["status"], tables_holding(word)) == ("erased", set())


def test_an_erasure_that_reaches_what_is_withheld_completes_with_it(org, word):
    lin_speaks(org, word)
    hold = place(org)
    receipts = [erase(org, **SESSION), erase(org, owner_id="lin")]
    lift(org, hold)
    assert [now(org, receipt)["status"] for receipt in receipts] == ["erased", "erased"]
    assert tables_holding(word) == set()


@pytest.mark.parametrize("how", ["erasure", "deletion", "retention"])
def test_a_hold_keeps_what_its_owner_said_under_a_company(org, word, how):
    memory, hold = lin_speaks(org, word), place(org, "lin")
    org.agent.delete(memory)
    if how == "erasure":
        erase(org, owner_id=OWNER)
    elif how == "deletion":
        org.agent.ok("DELETE", f"messages?owner_id={OWNER}&session_id=chat-1")
    org.backdate(Memory, "removed_at", 31)
    org.backdate(Message, "stored_at", 91)

    def purge():
        sweep(org.operator)
        purge_old_records(org.operator)

    purge()
    assert {"memories_source", "memories_message"} <= tables_holding(word)
    lift(org, hold)
    purge()
    assert tables_holding(word) == set()
