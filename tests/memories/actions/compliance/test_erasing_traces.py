"""Words that live on beside what is erased, or are on their way in."""

import pytest

from tests.support.cast import OWNER, SESSION, assistant, tables_holding, user
from tests.support.parallel import at_once
from tests.support.transfer import exported, imported, stored_files


@pytest.fixture
def word(org):
    return f"quince{org.id}x"


def erase(org, **what):
    return org.compliance.ok("POST", "erasures", what)


def test_a_running_job_keeps_nothing_of_a_speaker_who_is_erased_meanwhile(org, word, chat):
    chat.propose(f"our warehouse is in {word}", "I own a barge")
    chat.meanwhile = lambda: at_once(
        lambda: org.compliance.call("POST", "erasures", {"owner_id": "lin"})
    )
    org.agent.say(
        user(f"Remember, our warehouse is in {word}.", speaker_owner_id="lin"), "I own a barge."
    )
    assert (tables_holding(word), org.agent.contents()) == (set(), ["I own a barge"])


def test_a_speaker_goes_with_the_replies_to_them(org, word):
    said = user(f"Hello from {word}.", speaker_owner_id="lin")
    org.agent.say(said, assistant(f"How is {word}?"), "Hello.", assistant("Welcome."))
    erase(org, owner_id="lin")
    assert tables_holding(word) == set()
    assert list(filter(None, org.agent.transcript())) == ["Hello.", "Welcome."]


def test_metadata_that_waits_for_extraction_goes_with_its_turns(org, word, chat):
    chat.status = 400
    added = {
        "messages": [user("I own a barge.", speaker_owner_id="lin")],
        "metadata": {"from": word},
    }
    org.agent.ok("POST", "/v3/memories/add/", added | {"user_id": OWNER})
    assert tables_holding(word) == {"memories_job"}
    erase(org, owner_id="lin")
    assert tables_holding(word) == set()


def test_a_source_that_names_a_session_but_no_message_is_followed(org, word):
    org.agent.post(f"Grows {word}.", "Hello.")
    memory = org.agent.write(f"Grows {word}.", source={"session_id": "chat-1"})
    erase(org, memory_id=memory["id"])
    assert tables_holding(word) == set()
    assert "Hello." in org.agent.transcript()


def test_a_query_of_shared_memories_alone_goes_with_the_owner_it_was_for(org, word):
    [shared] = org.share("handbook", "Refunds take a week.")
    org.agent.write("Likes tea.")
    recall_id = org.admin.recall("refunds", namespaces=["handbook"])["recall_id"]
    helped = {"memory_id": shared["id"], "helpful": True, "query": word}
    org.admin.ok("POST", f"recall/{recall_id}/feedback", helped)
    assert tables_holding(word)
    erase(org, owner_id=OWNER)
    assert tables_holding(word) == set()


def test_an_older_export_does_not_bring_back_an_erased_sessions_quote(org, word):
    org.agent.write("Likes tea.", source={"session_id": "chat-1", "text": f"Tea, with {word}."})
    org.agent.write("Likes tea.", source={"session_id": "chat-2"})
    older = exported(org)
    erase(org, **SESSION)
    assert imported(org, older, "older.jsonl")["skipped"] == 0
    assert (tables_holding(word), stored_files(org)) == (set(), b"")
