"""A backup's rows are not those that an erasure met, so a replay must find them afresh."""

import pytest

from memories.actions.compliance import ledger
from memories.actions.compliance.reapply_ledger import reapply_ledger
from memories.actions.maintenance.retention import purge_old_records
from memories.actions.maintenance.sweep import sweep
from memories.models import Memory, Message
from memories.models.base import new_id
from memoryhub.storage.folder import Folder
from tests.support.cast import OWNER, SESSION, tables_holding, user
from tests.support.restoring import lost_in_a_restore


@pytest.fixture
def word(org, tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "storage", lambda: Folder(location=tmp_path))
    return f"quince{org.id}x"


def erase(org, **what):
    return org.compliance.ok("POST", "erasures", what)


def place(org):
    return org.compliance.ok("POST", "legal-holds", {"owner_id": OWNER})["id"]


def lift(org, hold):
    org.compliance.ok("DELETE", f"legal-holds/{hold}")


def converse(org, word):
    org.agent.write("Likes tea.")
    org.agent.write("Likes gin.", owner_id="lin")
    said = user(f"Remember, our warehouse is in {word}.", speaker_owner_id="lin")
    [memory] = org.agent.post(said, wait=True)["results"]
    return {
        "memory": {"memory_id": memory["id"]},
        "session": SESSION,
        "speaker": {"owner_id": "lin"},
    }


@pytest.mark.parametrize("meanwhile", ["retention", "hold"])
@pytest.mark.parametrize("what", ["memory", "session", "speaker"])
def test_an_erasure_is_replayed(org, word, what, meanwhile):
    named = converse(org, word)
    with lost_in_a_restore():
        if meanwhile == "hold":
            hold = place(org)
            erase(org, **named[what])
            lift(org, hold)
        else:
            org.backdate(Message, "stored_at", 91)
            purge_old_records(org.operator)
            erase(org, **named[what])
    assert (tables_holding(word), org.agent.contents()) == (set(), ["Likes tea."])


def test_a_speaker_who_was_linked_after_the_backup_is_erased_again(org, word):
    org.agent.write("Likes gin.", owner_id="lin")
    org.agent.say(user(f"Remember, our warehouse is in {word}.", name="lin"))
    lin = {"owner_id": "lin"}
    with lost_in_a_restore():
        [found] = org.compliance.ok("POST", "owners/speakers", lin)["results"]
        org.compliance.ok("POST", "owners/speakers/link", lin | {"chosen": [found["id"]]})
        erase(org, **lin)
    assert tables_holding(word) == set()


def test_a_purge_and_a_deleted_transcript_are_replayed(org, word):
    memory = org.agent.write(f"Grows {word}.")
    org.agent.post(f"Hello {word}.")
    with lost_in_a_restore():
        org.agent.ok("DELETE", f"messages?owner_id={OWNER}&session_id=chat-1")
        org.agent.delete(memory)
        org.backdate(Memory, "removed_at", 31)
        sweep(org.operator)
    assert tables_holding(word) == set()


def test_a_memory_whose_other_source_came_after_the_backup_goes_with_its_session(org, word):
    org.agent.write(f"Grows {word}.", source={"session_id": "chat-1"})
    with lost_in_a_restore():
        org.agent.write(f"Grows {word}.", source={"session_id": "chat-2"})
        erase(org, **SESSION)
    assert tables_holding(word) == set()


def test_a_version_that_has_since_become_a_memory_of_its_own_is_found(org, word):
    org.agent.write("Uses vim.", key="editor")
    held = org.agent.write(f"Uses {word}.", key="editor", confidence=0.5)
    with lost_in_a_restore():
        apart = org.reviewer.approve(held, decision="keep_both")
        assert apart["id"] != held["id"]
        erase(org, memory_id=apart["id"])
    assert (tables_holding(word), org.agent.contents()) == (set(), ["Uses vim."])


def test_a_hold_that_a_replay_brought_back_outlasts_the_next_restore(org, word):
    named = converse(org, word)
    lift(org, place(org))
    with lost_in_a_restore():
        place(org)
        receipt = erase(org, **named["memory"])
    reapply_ledger()
    assert org.compliance.ok("GET", f"erasures/{receipt['id']}")["status"] == "deferred"
    assert "memories_version" in tables_holding(word)
    assert org.agent.contents() == ["Likes tea."]


def test_a_hold_placed_since_the_backup_comes_back_unless_it_was_lifted(org, word):
    converse(org, word)
    with lost_in_a_restore():
        lift(org, org.compliance.ok("POST", "legal-holds", {"owner_id": "lin"})["id"])
        place(org)
    reapply_ledger()
    assert [hold["owner_id"] for hold in org.admin.listed("legal-holds")] == [OWNER]
    assert org.admin.status("POST", "erasures", {"owner_id": OWNER}) == 202


def purge_old_messages(org):
    org.backdate(Message, "stored_at", 91)
    purge_old_records(org.operator)


def test_a_hold_comes_back_for_somebody_whom_the_backup_knows_only_as_a_speaker(org, word):
    org.agent.post(user(word, speaker_owner_id=OWNER), owner_id="acme")
    org.compliance = org.key("compliance")  # now, or the restore would lose it
    with lost_in_a_restore():
        place(org)
    purge_old_messages(org)
    assert erase(org, owner_id="acme")["status"] == "deferred"
    assert tables_holding(word)


@pytest.mark.parametrize("by_the_first_release", [True, False])
def test_a_replayed_hold_keeps_namesakes_if_it_did_before(org, word, by_the_first_release):
    org.agent.write("Likes tea.")
    org.agent.post(user(word, name=OWNER), owner_id="acme")
    [owner] = org.admin.ok("POST", "owners/search", {"text": OWNER})["results"]
    with lost_in_a_restore():
        if by_the_first_release:
            ledger.note(org.id, new_id(), ledger.HOLD, {}, [owner["owner_ref"]])
        else:
            place(org)
    purge_old_messages(org)
    assert bool(tables_holding(word)) == by_the_first_release
