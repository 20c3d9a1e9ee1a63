import json

import pytest

from audit.actors import Actor
from memories.actions.maintenance.retention import purge_old_records
from memories.actions.maintenance.sweep import sweep
from memories.models import Memory, Message
from tests.support.cast import OWNER, SESSION, tables_holding, user


@pytest.fixture
def word(org):
    return f"quince{org.id}x"


def place(org, owner=OWNER):
    return org.compliance.ok("POST", "legal-holds", {"owner_id": owner, "matter": "Case 7"})


def lift(org, hold):
    org.compliance.ok("DELETE", f"legal-holds/{hold['id']}")


def all_that_is_shown(org, word):
    calls = [
        (org.agent, f"memories?owner_id={OWNER}"),
        (org.admin, f"memories?owner_id={OWNER}&status=deleted"),
        (org.admin, f"messages?owner_id={OWNER}&session_id=chat-1"),
        (org.reviewer, "reviews"),
    ]
    shown = [api.call("GET", path).text for api, path in calls]
    shown += [json.dumps(org.agent.recall(word)), json.dumps(org.agent.context())]
    panel = org.host.panel()
    pages = ("", "/forgotten", "/conversations", "/questions")
    return "".join(shown + [panel.get(f"/panel{page}").text for page in pages])


@pytest.mark.parametrize("what", ["memory", "session", "owner"])
def test_an_erasure_under_hold_ends_all_use_and_completes_with_the_last_hold(org, word, what):
    [memory] = org.agent.post(f"Remember, I am allergic to {word}.", wait=True)["results"]
    assert word in all_that_is_shown(org, word)
    first, second = place(org), place(org)
    named = {
        "memory": {"memory_id": memory["id"]},
        "session": SESSION,
        "owner": {"owner_id": OWNER},
    }

    response = org.compliance.call("POST", "erasures", named[what])
    assert (response.status_code, response.json()["status"]) == (202, "deferred")
    assert word not in all_that_is_shown(org, word)
    assert org.admin.status("GET", f"memories/{memory['id']}") == 404
    bundle = org.compliance.ok("POST", "access-requests", {"owner_id": OWNER})
    assert word in json.dumps(bundle["withheld"])

    org.agent.write("Likes tea.")
    lift(org, first)
    assert {"memories_version", "memories_message"} <= tables_holding(word)
    lift(org, second)
    assert tables_holding(word) == set()
    receipt = org.compliance.ok("GET", f"erasures/{response.json()['id']}")
    assert (receipt["status"], receipt["counts"]["memories"]) == ("erased", 1)
    assert org.agent.contents() == ["Likes tea."]


def test_the_id_of_an_owner_erased_under_hold_goes_when_it_is_lifted(org, word):
    org.agent.write("Likes tea.", owner_id=word)
    hold = place(org, word)
    org.compliance.ok("POST", "erasures", {"owner_id": word})
    lift(org, hold)
    assert tables_holding(word) == set()


def test_a_companys_hold_defers_the_erasure_of_a_speaker(org, word):
    person = f"lin{word}"
    org.agent.write("Likes tea.", owner_id=person)
    org.agent.say(user(f"Remember, our warehouse is in {word}.", speaker_owner_id=person))
    hold = place(org)
    assert org.compliance.ok("POST", "erasures", {"owner_id": person})["status"] == "deferred"
    assert word not in all_that_is_shown(org, "warehouse")
    lift(org, hold)
    assert tables_holding(word) == set()


def test_nothing_of_a_held_owners_is_purged(org, word):
    [memory] = org.agent.post(f"Remember, I am allergic to {word}.", wait=True)["results"]
    org.agent.delete(memory)
    hold = place(org)
    org.backdate(Memory, "removed_at", 31)
    org.backdate(Message, "stored_at", 91)

    def purge():
        sweep(Actor.system(org.id))
        purge_old_records(Actor.system(org.id))

    purge()
    assert {"memories_version", "memories_message"} <= tables_holding(word)
    lift(org, hold)
    purge()
    assert tables_holding(word) == set()
