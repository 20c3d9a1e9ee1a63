"""Only `speaker_owner_id`, or a choice by compliance, makes words somebody's own."""

import json
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from memories.actions.maintenance.retention import purge_old_records
from memories.actions.maintenance.sweep import sweep
from memories.models import Memory, Message, Owner
from tests.support.cast import OWNER, SESSION, assistant, tables_holding, user
from tests.support.transfer import sheet, upload

SAM = {"owner_id": "sam"}


@pytest.fixture
def word(org, judging):
    org.agent.write("Likes tea.", owner_name="Samira", **SAM)
    return f"quince{org.id}x"


def bundle(org):
    return org.compliance.ok("POST", "access-requests", SAM)


def namesakes(org, **more):
    return org.compliance.ok("POST", "owners/speakers", SAM | more)["results"]


def test_a_name_or_a_system_is_never_taken_for_an_owners_id(org, word):
    org.agent.say(user(f"Remember, I am allergic to {word}.", name="sam"))
    org.agent.ok("POST", "events", {"owner_id": OWNER, "content": f"Sent {word}.", "system": "sam"})
    before = (org.agent.contents(), org.agent.transcript())

    assert word not in json.dumps(bundle(org))
    org.compliance.ok("POST", "erasures", SAM)
    assert (org.agent.contents(), org.agent.transcript()) == before
    assert org.compliance.status("POST", "erasures", SAM) == 404


def test_a_hold_on_a_namesake_defers_nothing(org, word):
    org.agent.post(user("hello", name="sam"))
    org.compliance.ok("POST", "legal-holds", SAM)
    assert org.compliance.ok("POST", "erasures", SESSION)["status"] == "erased"


@pytest.mark.parametrize("from_before_the_upgrade", [True, False])
def test_an_earlier_hold_goes_on_keeping_namesakes_from_the_purge(
    org, word, from_before_the_upgrade
):
    said = user(f"Remember, I am allergic to {word}.", name="sam")
    org.agent.delete(org.agent.post(said, wait=True)["results"][0])
    org.agent.post(user("hello", name="sam"), owner_id="acme")
    hold = org.compliance.ok("POST", "legal-holds", SAM)
    if from_before_the_upgrade:
        migration = import_module("memories.migrations.0008_speakers_under_holds")
        with org.rows():
            migration.keep_namesakes(apps, SimpleNamespace(connection=connection))
    org.backdate(Memory, "removed_at", 31)
    org.backdate(Message, "stored_at", 91)

    def left_by_the_purge():
        sweep(org.operator)
        purge_old_records(org.operator)
        return tables_holding(word) & {"memories_message", "memories_version"}

    assert org.compliance.ok("POST", "erasures", {"owner_id": "acme"})["status"] == "erased"
    assert len(left_by_the_purge()) == (2 if from_before_the_upgrade else 0)
    assert word not in json.dumps(bundle(org))
    org.compliance.ok("DELETE", f"legal-holds/{hold['id']}")
    assert left_by_the_purge() == set()


def test_compliance_chooses_among_speakers_of_the_same_name(org, word):
    org.agent.say(user(f"Remember, I am allergic to {word}.", name="sam"), owner_id="acme")
    org.agent.say(user("Remember, I own a canoe.", name="Samira"))
    org.agent.post(user("hello", name="S."))
    org.agent.ok("POST", "events", {"owner_id": OWNER, "content": "Sent.", "system": "sam"})

    hers, other = namesakes(org)
    assert (hers["owner_id"], hers["messages"], hers["sources"]) == ("acme", 1, 1)
    assert (word in hers["sample"], other["speaker"]) == (True, "Samira")
    assert len(namesakes(org, speaker="S.")) == 3
    unknown = SAM | {"chosen": [hers["id"], "nobody"]}
    assert org.compliance.status("POST", "owners/speakers/link", unknown) == 404

    org.compliance.ok("POST", "owners/speakers/link", SAM | {"chosen": [hers["id"]]})
    assert namesakes(org) == [other]
    [entry] = org.admin.listed("audit?event=speaker.linked&owner_id=sam")
    assert entry["details"] == {"counts": {"messages": 1, "sources": 1}}
    assert word in json.dumps(bundle(org)["said_elsewhere"]["versions"])
    org.compliance.ok("POST", "erasures", SAM)
    assert tables_holding(word) == set()
    assert "Samira: I own a canoe." in org.agent.contents()


def test_the_console_offers_the_same_choice(org, word):
    org.agent.post(user(f"Hello from {word}.", name="sam"))
    with org.rows():
        path = f"/owners/{Owner.objects.get(external_id='sam').id}"
    browser, [namesake] = org.signed_in("compliance"), namesakes(org)
    assert all(text in browser.get(path).text for text in (word, namesake["id"]))
    assert "Tick the speakers" in browser.post(f"{path}/speakers", follow=True).text
    linked = browser.post(f"{path}/speakers", {"chosen": namesake["id"]}, follow=True)
    assert "Linked." in linked.text
    assert word in json.dumps(bundle(org))


def talk_in_a_group(org, word):
    hers = user(f"Remember, I am allergic to {word}.", name="Sam", speaker_owner_id="sam")
    theirs = user(f"Wu here. Sam: I am allergic to {word}. That is odd.", speaker_owner_id="wu")
    org.agent.say(hers, assistant("Noted."))
    org.agent.post(theirs)
    org.agent.ok("PUT", "state", SESSION | {"value": {"step": "haggling"}})
    upload(org, sheet("Likes rum.", **SAM), "wu-and-sam.csv")
    return theirs["content"]


def test_a_download_holds_what_the_erasure_removes_and_nothing_of_others(org, word):
    theirs = talk_in_a_group(org, word)
    copy = bundle(org)
    own_copy = org.host.panel(**SAM).post("/panel/data/download").json()
    counts = org.compliance.ok("POST", "erasures", SAM)["counts"]

    for download in (copy["said_elsewhere"]["versions"], own_copy["said_elsewhere"]["memories"]):
        assert [each["content"] for each in download] == [f"Sam: I am allergic to {word}."]
    for kind in ("memories", "versions", "sources", "messages", "uploads"):
        assert counts[kind] == len(copy["tables"][kind] + copy["said_elsewhere"].get(kind, []))
    assert not any(text in json.dumps([copy, own_copy]) for text in ("Wu here", "haggl", "wu-and"))
    assert org.agent.transcript() == ["", "", theirs]


def test_nor_does_a_download_under_a_hold(org, word):
    talk_in_a_group(org, word)
    org.compliance.ok("POST", "legal-holds", {"owner_id": OWNER})
    org.compliance.ok("POST", "erasures", SAM)
    withheld = json.dumps(bundle(org)["withheld"])
    assert word in withheld
    assert not any(text in withheld for text in ("Wu here", "haggling", "wu-and"))


def test_a_link_to_some_namespaces_reaches_nothing_said_elsewhere(org, word):
    talk_in_a_group(org, word)
    browser = org.host.panel(namespaces=["default"], **SAM)
    assert word not in browser.post("/panel/data/download").text
