"""A change made here holds at once in another process with a warm cache, and no worker runs."""

import time

import pytest

from memories.models import Version
from tests.support.cast import OWNER, days_ago

# Not digits, which turn up by chance in the ids and scores of an answer.
CODE = "The door code is PLUM."


@pytest.fixture
def elsewhere(org, web):
    """All that the other process hands an agent, by query, as a profile and about the past."""

    def told():
        questions = [{"query": "door code"}, {}, {"query": "door code", "as_of": days_ago(0)}]
        answers = [
            web.post(org.agent.secret, "recall", {"owner_id": OWNER, **q}) for q in questions
        ]
        assert all(answer.status_code == 200 for answer in answers)
        return "".join(answer.text for answer in answers)

    org.agent.write("The door is blue.")
    return told


def test_a_held_write_appears_only_once_approved(org, elsewhere):
    held = org.agent.write(CODE, confidence=0.5, pinned=True, key="door")
    assert "PLUM" not in elsewhere()
    org.reviewer.approve(held)
    assert "PLUM" in elsewhere()


def test_a_rejected_write_never_appears(org, elsewhere):
    org.reviewer.decide(org.agent.write(CODE, confidence=0.5), "reject")
    assert "PLUM" not in elsewhere()


@pytest.mark.parametrize(
    "change",
    [
        lambda org, written: org.agent.edit(written, content="The door code is FIG."),
        lambda org, written: org.agent.delete(written),
        lambda org, written: org.host.delete(written, hard=True),
        lambda org, written: org.host.panel().post(f"/panel/memories/{written['id']}/forget"),
        lambda org, written: org.compliance.ok("POST", "erasures", {"owner_id": OWNER}),
    ],
    ids=["replaced", "deleted", "erased", "forgotten", "owner erased"],
)
def test_a_change_holds_at_once(org, elsewhere, change):
    written = org.agent.write(CODE, pinned=True)
    assert "PLUM" in elsewhere()
    change(org, written)
    assert "PLUM" not in elsewhere()


def test_expiry_needs_no_worker(org, elsewhere):
    elsewhere()
    org.agent.write(CODE, ttl=2, pinned=True)
    assert "PLUM" in elsewhere()
    time.sleep(2)
    assert "PLUM" not in elsewhere()
    assert org.agent.contents("&status=expired") == [CODE]


def test_even_a_cache_that_was_not_told_cannot_serve_a_deleted_row(org, elsewhere):
    org.agent.write(CODE)
    assert "PLUM" in elsewhere()
    with org.rows():
        Version.objects.filter(content=CODE).update(status="deleted")
    assert "PLUM" not in elsewhere()


def test_a_revoked_key_stops_at_once(org, web):
    assert web.post(org.agent.secret, "recall", {"owner_id": OWNER}).status_code == 200
    org.admin.ok("DELETE", f"keys/{org.agent.id}")
    assert web.post(org.agent.secret, "recall", {"owner_id": OWNER}).status_code == 401
