"""What version 0.1.0 stored opens whole. Restoring its backup builds its tables and migrates."""

import json
from pathlib import Path

import pytest

from tests.support.cast import OWNER
from tests.support.processes import Installation, Through, wait_for

RELEASED = Path(__file__).with_name("released")
#: Made up for this backup, and good for nothing else.
KEYS = json.loads((RELEASED / "keys.json").read_text())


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

    changes = agent.say("We moved to Lisbon.", "仓库搬到苏州了", session_id="after")
    assert [outcome for _words, outcome in changes] == ["superseded"] * 2
    assert not {"I live in Berlin.", "我们的仓库在宁波。"} & set(agent.contents())
