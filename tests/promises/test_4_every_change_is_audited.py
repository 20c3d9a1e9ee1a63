from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from django.db import DatabaseError, connection

from audit.actors import Actor
from audit.models import Entry
from memories.actions.accounts.members import issue_password_link, remove_member, set_password
from memories.actions.maintenance.sweep import sweep
from memories.models import Memory, Version
from review.contradictions.find import find_contradictions
from tests.promises.routes import CHANNEL, HOOK
from tests.support.cast import OWNER, SESSION, as_admin_role
from tests.support.transfer import sheet, upload

CHANGES = {
    "write": lambda s: s.agent.write("New."),
    "repeat": lambda s: s.agent.write("Two."),
    "supersede": lambda s: s.agent.write("Three.", key="n"),
    "hold": lambda s: s.agent.write("Unsure.", confidence=0.1),
    "name an owner": lambda s: s.agent.write("Two.", owner_name="Una"),
    "edit": lambda s: s.agent.edit(s.active, content="Edited."),
    "revert": lambda s: s.agent.ok("POST", f"memories/{s.active['id']}/revert", {"to_version": 1}),
    "delete": lambda s: s.agent.delete(s.active),
    "restore": lambda s: s.agent.ok("POST", f"memories/{s.deleted['id']}/restore"),
    "erase": lambda s: s.host.delete(s.active, hard=True),
    "erase an owner": lambda s: s.admin.ok("POST", "erasures", {"owner_id": OWNER}),
    "approve": lambda s: s.admin.approve(s.held),
    "reject": lambda s: s.admin.decide(s.held, "reject"),
    "report as wrong": lambda s: s.agent.ok("POST", f"memories/{s.active['id']}/flag"),
    "messages": lambda s: s.agent.post("again"),
    "state": lambda s: s.agent.ok("PUT", "state", SESSION | {"value": {}}),
    "delete a session": lambda s: s.agent.ok("DELETE", f"messages?{urlencode(SESSION)}"),
    "event": lambda s: s.agent.ok("POST", "events", {"owner_id": OWNER, "content": "Shipped."}),
    "contradiction": lambda s: find_contradictions(Actor.system(s.id), 60),
    "confirm": lambda s: s.agent.ok("POST", f"memories/{s.active['id']}/confirm"),
    "pause": lambda s: s.admin.ok("POST", "owners/pause", {"owner_id": OWNER}),
    "retire": lambda s: s.in_bulk("retire", key="n"),
    "roll back": lambda s: s.in_bulk("roll_back", api_key_id=s.agent.id),
    "upload": lambda s: upload(s, sheet("New.")),
    "panel link": lambda s: s.admin.ok("POST", "panel-links", {"owner_id": OWNER}),
    "policy": lambda s: s.policy(mode="review_all"),
    "namespace": lambda s: s.admin.ok("POST", "namespaces", {"name": "new"}),
    "create a key": lambda s: s.key(),
    "revoke a key": lambda s: s.admin.ok("DELETE", f"keys/{s.agent.id}"),
    "change a key": lambda s: s.admin.ok("PATCH", f"keys/{s.agent.id}", {"name": "Bot"}),
    "rotate a key": lambda s: s.admin.ok("POST", f"keys/{s.agent.id}/rotate"),
    "change a member": lambda s: s.admin.ok("PATCH", f"members/{s.staff.id}", {"role": "admin"}),
    "origins": lambda s: s.admin.ok("PATCH", "organization", {"frame_origins": ["https://a.test"]}),
    "add a member": lambda s: s.member("reviewer"),
    "remove a member": lambda s: remove_member(s.operator, s.staff.email),
    "password link": lambda s: issue_password_link(s.operator, s.staff.email),
    "password": lambda s: set_password(s.staff, "a long enough one"),
    "webhook": lambda s: s.admin.ok("POST", "webhooks", HOOK),
    "channel": lambda s: s.admin.ok("POST", "channels", CHANNEL),
    "sweep": lambda s: sweep(Actor.system(s.id)),
}


@pytest.fixture
def stocked(org):
    org.agent.write("One.", key="n")
    org.active = org.agent.write("Two.", key="n")
    org.held = org.agent.write("Held.", confidence=0.5)
    org.deleted = org.agent.write("Deleted.")
    org.agent.delete(org.deleted)
    org.agent.write("Brief.", ttl=60)
    org.backdate(Version, "expires_at", 1)
    org.backdate(Memory, "removed_at", 31)
    org.agent.post("hello")
    org.agent.write("Seven.", key="n", namespace="crm")
    org.staff = org.member("reviewer")
    org.admin.listed("keys")  # a key's first use in a minute is noted, with no entry
    return org


def everything_but_the_log():
    tables = as_admin_role(
        "SELECT tablename FROM pg_tables WHERE tablename ~ '^(memories|review)_'"
    )
    # Any insert or update gives its row a new transaction id.
    summary = "SELECT '{0}', count(*), sum(xmin::text::bigint) FROM {0}"
    return set(as_admin_role(" UNION ALL ".join(summary.format(name) for (name,) in tables)))


@contextmanager
def log_out_of_order():
    as_admin_role("ALTER TABLE audit_entry ADD CONSTRAINT broken CHECK (false) NOT VALID")
    try:
        yield
    finally:
        as_admin_role("ALTER TABLE audit_entry DROP CONSTRAINT broken")


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_commits_with_its_entry_or_not_at_all(stocked, change):
    before = everything_but_the_log()
    with log_out_of_order(), pytest.raises(DatabaseError, match="broken"):
        CHANGES[change](stocked)
    assert everything_but_the_log() == before

    with stocked.rows():
        last = Entry.objects.latest("id").id
    CHANGES[change](stocked)
    assert everything_but_the_log() != before
    with stocked.rows():
        entries = list(Entry.objects.filter(id__gt=last))
    assert entries
    assert all(entry.actor_id or entry.actor_kind in ("operator", "system") for entry in entries)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE audit_entry SET event = 'x'",
        "DELETE FROM audit_entry",
        "TRUNCATE audit_entry",
        "DROP TABLE audit_entry",
    ],
)
def test_the_applications_role_cannot_rewrite_the_log(org, statement):
    with pytest.raises(DatabaseError, match=r"permission denied|must be owner"), org.rows():
        connection.cursor().execute(statement)
