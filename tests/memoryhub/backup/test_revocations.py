"""What was revoked, deleted or paused since a backup is still so after restoring it."""

from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from django.db import transaction

from audit import lasting
from memories.actions.accounts import members
from memories.actions.accounts.password_login import accounts_opened_by
from memories.actions.compliance import ledger
from memories.errors import NotFound, StorageDown
from memories.inputs.accounts import MemberChange
from tests.support.cast import OWNER, SESSION, Org, assistant, user
from tests.support.installed import command, installed_in
from tests.support.receivers import Receiver, loopback_allowed, serving

OLD, NEW = "an old pass phrase", "a new pass phrase"


@pytest.fixture
def org(migrated, tmp_path):
    with installed_in(tmp_path / "here", migrated):
        org = Org()
        org.agent, org.host, org.admin = map(org.key, ("agent", "host", "admin"))
        org.file = tmp_path / "first.backup"
        yield org


@pytest.fixture
def on_a_new_machine(org, migrated, tmp_path):
    """It has nothing of the old one but the keys, the backup and the ledger."""

    @contextmanager
    def restored():
        old_ledger = ledger.storage()
        with installed_in(tmp_path / "new", migrated):
            command("restore", org.file, "--ledger", old_ledger)
            yield

    return restored


def reads(key, namespace="default"):
    return key.status("POST", "recall", {"owner_id": OWNER, "namespaces": [namespace]})


def pause(org, owner_id, paused=True):
    org.host.ok("POST", "owners/pause", {"owner_id": owner_id, "paused": paused})


def remembers(org, owner_id):
    body = {"owner_id": owner_id, "content": "Rows.", "key": "sport"}
    return org.agent.status("POST", "memories", body) < 300


def test_access_that_was_taken_away_stays_away_and_none_is_granted(org, on_a_new_machine):
    revoked, rotated, overlapping, narrowed = (org.key() for _ in range(4))
    widened = org.key(namespaces=["support"])
    staff = [org.member(role) for role in ("reviewer", "reviewer", "admin", "reviewer", "admin")]
    removed, changed, demoted, promoted, _untouched = staff
    for member in staff:
        members.set_password(member, OLD)
    invited = org.member("reviewer")
    invitation = members.issue_password_link(org.operator, invited.email)
    with serving(Receiver()) as receiver, loopback_allowed():
        hook = org.admin.ok("POST", "webhooks", {"url": receiver.url})
    command("backup", org.file)

    org.admin.ok("DELETE", f"keys/{revoked.id}")
    org.admin.ok("POST", f"keys/{rotated.id}/rotate", {"overlap": 0})
    org.admin.ok("POST", f"keys/{overlapping.id}/rotate", {"overlap": 3600})
    org.admin.ok("PATCH", f"keys/{narrowed.id}", {"namespaces": ["support"]})
    org.admin.ok("PATCH", f"keys/{widened.id}", {"all_namespaces": True})
    org.admin.ok("DELETE", f"webhooks/{hook['id']}")
    members.remove_member(org.operator, removed.email)
    members.set_password(changed, NEW)
    members.choose_password(invitation, NEW)
    members.change_member(org.operator, demoted.email, MemberChange(role="reviewer"))
    members.change_member(org.operator, promoted.email, MemberChange(role="admin"))

    with on_a_new_machine():
        assert [reads(key) for key in (revoked, rotated, overlapping)] == [401, 401, 200]
        for key in (narrowed, widened):
            assert (reads(key), reads(key, "support")) == (404, 200)
        signed_in = [accounts_opened_by(member.email, OLD, "here") for member in staff]
        roles = [opened[0].role if opened else None for opened in signed_in]
        assert roles == [None, None, "reviewer", "reviewer", "admin"]
        assert f"removed    {removed.email}" in command("member", "list", "--org", org.name)
        with pytest.raises(NotFound):
            members.choose_password(invitation, OLD)
        assert org.admin.listed("webhooks") == []
        assert org.admin.ok("POST", "audit/verify")["intact"]


def test_a_pause_holds_unless_it_was_ended(org, on_a_new_machine):
    for owner_id in ("pauses", "erased", "resumes", "both"):
        org.agent.write("Likes tea.", key="drink", owner_id=owner_id)
    pause(org, "resumes")
    command("backup", org.file)
    paused, resumed = ("pauses", "erased", "unknown"), ("resumes", "both", "unknown too")
    org.admin.ok("POST", "erasures", {"owner_id": "erased"})
    for owner_id in paused + resumed:
        pause(org, owner_id)
    for owner_id in resumed:
        pause(org, owner_id, False)
    with on_a_new_machine():
        assert tuple(each for each in paused + resumed if remembers(org, each)) == resumed


def test_a_resent_history_brings_back_no_turn_that_was_paused_or_deleted_since(
    org, on_a_new_machine
):
    history = [user("Hello."), assistant("Hi."), user("I have gout."), assistant("Oh dear.")]
    org.agent.post(*history[:2])
    command("backup", org.file)
    org.agent.post(*history)
    org.agent.ok("DELETE", f"messages?{urlencode(SESSION)}")
    secret = [user("I have debts."), assistant("I see.")]
    pause(org, OWNER)
    org.agent.post(*secret, session_id="private")
    pause(org, OWNER, False)
    with on_a_new_machine():
        org.agent.post(*history, *secret, "Bye.", end=True)
        assert org.agent.transcript() == ["", "", "Bye."]


def test_an_owner_can_pause_while_storage_is_down_and_stays_paused(org, monkeypatch):
    def down(line):
        raise StorageDown("the ledger", "timed out")

    command("backup", org.file)
    with monkeypatch.context() as outage:
        outage.setattr(ledger, "append", down)
        pause(org, OWNER)
    command("restore", org.file, "--yes")
    assert not remembers(org, OWNER)


def test_a_deletion_holds_unless_it_was_undone_or_only_tried(org, tmp_path):
    by_agent, by_staff, undone, tried = (
        org.agent.write(f"Fact {name}.", key=name) for name in "ABCD"
    )
    command("backup", org.file)
    for key, memory in ((org.agent, by_agent), (org.admin, by_staff), (org.agent, undone)):
        key.delete(memory)
    org.admin.ok("POST", f"memories/{undone['id']}/restore")
    with transaction.atomic():
        org.agent.delete(tried)
        transaction.set_rollback(True)

    command("restore", org.file, "--yes")
    assert org.agent.contents() == ["Fact C.", "Fact D."]
    assert org.agent.status("POST", f"memories/{by_staff['id']}/restore") >= 400
    org.agent.ok("POST", f"memories/{by_agent['id']}/restore")

    # The ledger still has the first deletion, but this backup is from after it was undone.
    command("backup", tmp_path / "second.backup")
    command("restore", tmp_path / "second.backup", "--yes")
    assert org.agent.contents() == ["Fact A.", "Fact C.", "Fact D."]


def test_a_deletion_holds_even_if_the_database_is_lost(org, on_a_new_machine):
    deleted, undone = (org.agent.write(f"Fact {name}.", key=name) for name in "AB")
    command("backup", org.file)
    for memory in (deleted, undone):
        org.agent.delete(memory)
    org.admin.ok("POST", f"memories/{undone['id']}/restore")
    with on_a_new_machine():
        assert org.agent.contents() == ["Fact B."]


def test_a_key_can_be_revoked_while_storage_is_down_and_stays_so(org, monkeypatch):
    def down(entries):
        raise StorageDown("the ledger", "timed out")

    command("backup", org.file)
    with monkeypatch.context() as outage:
        outage.setattr(lasting, "copy", down)
        org.admin.ok("DELETE", f"keys/{org.agent.id}")
    command("restore", org.file, "--yes")
    assert reads(org.agent) == 401
