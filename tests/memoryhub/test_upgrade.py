"""What version 0.1.0 stored opens whole. Restoring its backup builds its tables and migrates."""

import json
from pathlib import Path

import pytest

from tests.support.cast import OWNER
from tests.support.processes import Installation, Through, wait_for
from tests.support.transfer import exported, imported

RELEASED = Path(__file__).with_name("released")
#: Made up for this backup, and good for nothing else.
KEYS = json.loads((RELEASED / "keys.json").read_text())
SET_BY_AN_IMPORT = {"id", "import_id", "approved_by_kind"}


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    secrets = {"HASH_KEY": KEYS["hash_key"], "SIGNING_KEY": KEYS["signing_key"]}
    with Installation(tmp_path_factory.mktemp("upgraded"), **secrets) as here:
        here.ok("restore", RELEASED / "format-1.backup", "--without-ledger")
        served = here.serve()
        yield Through(served, KEYS["agent"]), Through(served, KEYS["admin"])


def test_all_is_there_and_its_memories_are_compared_like_new_ones(upgraded):
    agent, admin = upgraded
    assert admin.ok("POST", "audit/verify")["intact"]
    assert [review["content"] for review in admin.listed("reviews")] == ["Plays the oboe."]
    assert [change["changed"] for change in admin.listed("bulk")] == [1]
    assert len(admin.listed("contradictions")) == 1
    [invoices] = agent.listed(f"memories?owner_id={OWNER}&key=invoice.format")
    assert [status for _words, status in agent.history(invoices)] == ["superseded", "active"]
    # Its extraction was still waiting when the backup was taken.
    agent.post(session_id="unread", wait=True)
    wait_for(lambda: "I am allergic to peanuts." in agent.contents())

    changes = agent.say("I moved to Lisbon.", "仓库搬到苏州了", session_id="after")
    assert [outcome for _words, outcome in changes] == ["superseded"] * 2
    assert not {"I live in Berlin.", "我们的仓库在宁波。"} & set(agent.contents())


def as_far_as(old, new):
    """What the new document has in the old one's fields. Fields may have been added since."""
    if isinstance(old, dict):
        kept = old.keys() - SET_BY_AN_IMPORT
        return {name: as_far_as(old[name], new[name]) for name in kept}
    if isinstance(old, list):
        return [as_far_as(*pair) for pair in zip(old, new, strict=True)]
    return new


def memories_in(export):
    found = [line for line in map(json.loads, export.splitlines()) if "versions" in line]
    return sorted(found, key=lambda memory: memory["versions"][0]["content"])


def test_its_export_is_imported_with_every_field_of_every_version_and_source(org):
    export = (RELEASED / "export.jsonl").read_bytes()
    run = imported(org, export, "export.jsonl")
    assert (run["outcomes"], run["skipped"]) == ({"restored": 8}, 0)
    old = memories_in(export)
    assert as_far_as(old, memories_in(exported(org))) == as_far_as(old, old)

    assert org.agent.recalled("仓库在哪里")[0] == "lin：我们的仓库在宁波。"
    assert [review["content"] for review in org.admin.listed("reviews")] == ["Plays the oboe."]
    assert org.agent.write("May owe 900.", key="credit")["outcome"] == "held"
    paused = {"owner_id": "u2", "content": "Rows.", "key": "sport"}
    assert org.agent.call("POST", "memories", paused).json()["code"] == "paused"
