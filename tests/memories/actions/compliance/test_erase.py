import json

import pytest
from django.core.management import CommandError, call_command

from memories.models import Session
from tests.support.cast import OWNER, SESSION, assistant, tables_holding, user


@pytest.fixture
def word(org):
    return f"quince{org.id}x"


def erase(org, **named):
    return org.compliance.ok("POST", "erasures", named)


def test_a_memory_leaves_the_summary_the_review_note_and_the_case_that_quote_it(org, word):
    org.agent.write("Likes tea.")
    org.policy(mode="review_all")
    turns = [f"Remember, I am allergic to {word}.", assistant(f"Noted: no {word}."), "thanks"]
    [held] = org.agent.post(*turns, wait=True)["results"]
    org.reviewer.approve(held, note=f"About {word}")
    recall_id = org.agent.recall(word)["recall_id"]
    case = {"memory_id": held["id"], "helpful": True, "query": f"is it {word}"}
    org.agent.ok("POST", f"recall/{recall_id}/feedback", case)
    with org.rows():
        Session.objects.update(summary=f"Allergic to {word}.", summarized_through=2)
    expected = {"memories_session", "review_decision", "memories_feedbackquery"}
    assert expected <= tables_holding(word)

    receipt = erase(org, memory_id=held["id"])
    assert tables_holding(word) == set()
    assert receipt["recipients"] == [org.agent.id]
    assert "thanks" in org.agent.transcript()

    # Agents often send the whole history again.
    org.agent.post(*turns, "go on", wait=True)
    assert tables_holding(word) == set()


def test_a_session_takes_what_came_from_it_alone_and_its_words_in_the_rest(org, word):
    said = {"session_id": "chat-1", "text": word}
    org.agent.write("Likes tea.")
    org.agent.write("Likes tea.", source=said)
    org.agent.write(f"Lives in {word}.", key="home", source=said)
    org.agent.write("Lives in Bath.", key="home")
    org.agent.say(f"Remember, I am allergic to {word}.")

    receipt = erase(org, **SESSION)
    assert tables_holding(word) == set()
    assert org.agent.contents() == ["Likes tea.", "Lives in Bath."]
    assert (receipt["counts"]["memories"], receipt["counts"]["sessions"]) == (1, 1)
    assert org.compliance.status("POST", "erasures", SESSION) == 404


def test_erasing_the_session_of_a_new_value_does_not_bring_back_the_old(org):
    org.agent.write("Lives in Bath.", key="home")
    org.agent.write("Lives in York.", key="home", source={"session_id": "chat-1"})
    erase(org, **SESSION)
    assert org.agent.recalled("where do they live") == []
    assert org.agent.write("Lives in Hull.", key="home")["status"] == "active"


@pytest.mark.parametrize("has_own_memories", [True, False])
def test_an_owners_words_filed_under_a_company_go_too(org, word, has_own_memories):
    person = f"lin{word}"
    if has_own_memories:
        org.agent.write("Likes tea.", owner_id=person)
    turns = [
        user(f"Remember, our warehouse is in {word}.", speaker_owner_id=person),
        user("Remember, our budget is 800k.", speaker_owner_id="wu"),
    ]
    org.agent.say(*turns)
    bundle = org.compliance.ok("POST", "access-requests", {"owner_id": person})
    assert [m["content"] for m in bundle["said_elsewhere"]["messages"]] == [turns[0]["content"]]

    erase(org, owner_id=person)
    assert tables_holding(word) == set()
    [kept] = org.agent.contents()
    assert "800k" in kept


@pytest.mark.parametrize(
    "body", [{}, SESSION | {"session_id": None}, {"owner_id": OWNER, "namespace": "default"}]
)
def test_an_unclear_request_erases_nothing(org, body):
    org.agent.write("Likes tea.")
    assert org.compliance.status("POST", "erasures", body) == 400
    assert org.agent.contents() == ["Likes tea."]


def test_a_receipt_verifies_offline_until_it_is_changed(org, tmp_path, capsys):
    org.agent.write("Likes tea.")
    receipt, file = erase(org, owner_id=OWNER), tmp_path / "receipt.json"
    key = org.agent.ok("GET", "signing-key")["public_key"]

    file.write_text(json.dumps(receipt, indent=1))
    call_command("receipt", "verify", file, "--key", key)
    assert "Genuine" in capsys.readouterr().out
    with pytest.raises(CommandError, match="not signed with this key"):
        call_command("receipt", "verify", file, "--key", "ab" * 32)
    file.write_text(json.dumps(receipt | {"counts": {"memories": 9}}))
    with pytest.raises(CommandError, match="was changed"):
        call_command("receipt", "verify", file, "--key", key)


def test_answering_a_request_closes_it(org):
    org.agent.write("Likes tea.")
    org.agent.recall("tea")
    for kind in ("access", "erasure"):
        org.compliance.ok("POST", "requests", {"owner_id": OWNER, "kind": kind})

    bundle = org.compliance.ok("POST", "access-requests", {"owner_id": OWNER})
    assert [(each["id"], each["times"]) for each in bundle["recipients"]] == [(org.agent.id, 1)]
    assert [bool(each["closed_at"]) for each in org.compliance.listed("requests")] == [True, False]
    receipt = erase(org, owner_id=OWNER)
    assert org.compliance.listed("requests")[1]["erasure_id"] == receipt["id"]
