from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.module_loading import import_string
from django_q.models import Schedule

from audit.actors import Actor
from memories.actions.maintenance.sweep import sweep
from memories.db import sql
from memories.models import Memory, Version
from memories.writing import batches
from memoryhub.schedules import SCHEDULE
from tests.support.cast import as_admin_role, days_ago


def run(org):
    sweep(Actor.system(org.id))


def stored(org):
    with org.rows():
        return sorted(Version.objects.values_list("content", flat=True))


def test_expired_and_deleted_memories_are_purged_after_the_grace_period(org, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 2)
    org.agent.write("Stays.")
    org.agent.write_all([{"content": f"Brief {n}.", "ttl": 60} for n in range(5)])
    deleted = org.agent.write("Deleted.", occurred_at=days_ago(1))
    org.agent.delete(deleted)
    org.backdate(Version, "expires_at", 1)

    run(org)
    assert len(stored(org)) == 7
    assert len(org.events("event=memory.expired")) == 5

    org.backdate(Memory, "removed_at", 31)
    run(org)
    run(org)
    assert stored(org) == ["Stays."]
    assert len(org.events("event=memory.purged&actor_kind=system")) == 6
    assert org.agent.write("Deleted.", occurred_at=days_ago(1))["outcome"] == "suppressed"


def test_a_purge_in_a_new_organization_reads_each_shelf_only_a_few_times(org, outsider):
    owners = 300
    notes = [{"owner_id": f"o{n}", "content": "Brief.", "ttl": 60} for n in range(owners)]
    outsider.agent.write_all(notes)
    as_admin_role("ANALYZE")  # so that the planner expects the new namespace to be empty
    org.agent.write_all(notes)
    org.backdate(Version, "expires_at", 1)
    run(org)
    org.backdate(Memory, "removed_at", 31)
    read = """SELECT idx_tup_fetch + seq_tup_read FROM pg_stat_xact_user_tables
        WHERE relname = 'memories_shelf'"""
    with org.rows():
        [(before,)] = sql.run(read)
        run(org)
        [(after,)] = sql.run(read)
    assert stored(org) == []
    assert 0 < after - before < 30 * owners


def test_an_index_that_missed_a_deletion_does_not_keep_the_purged_row(org):
    org.policy(grace_days=0)
    first, _ = org.agent.write_all(["Likes green tea.", "Likes tea from Assam with milk."])
    assert org.agent.recalled("green tea", top_k=1) == ["Likes green tea."]
    org.agent.delete(first)
    run(org)
    assert org.agent.recalled("green tea", top_k=1) == ["Likes tea from Assam with milk."]


def test_an_expired_value_frees_its_key_without_a_sweep(org):
    old = org.agent.write("Code 1234.", key="door", ttl=60)
    org.backdate(Version, "expires_at", 1)
    new = org.agent.write("Code 1234.", key="door")
    assert (new["outcome"], new["id"] == old["id"]) == ("created", False)


def test_a_hold_outlives_the_value_it_challenged(org):
    org.agent.write("Code 1234.", key="door", ttl=60)
    held = org.agent.write("Code 9999.", key="door", confidence=0.85)
    org.backdate(Version, "expires_at", 1)
    run(org)
    org.backdate(Memory, "removed_at", 31)
    run(org)
    assert org.reviewer.approve(held)["outcome"] == "created"
    run(org)
    assert org.agent.contents() == ["Code 9999."]


def test_an_undecided_hold_lapses_leaves_its_mark_and_can_be_reopened(org):
    org.agent.write("The budget is 800k.", key="budget")
    held = org.agent.write("The budget is 1.2m.", key="budget", confidence=0.85)
    org.backdate(Version, "changed_at", 31)
    run(org)

    assert org.reviewer.listed("reviews") == []
    assert org.agent.recall("budget")["results"][0]["contested"]
    assert org.reviewer.decide(held).json()["code"] == "lapsed"

    org.reviewer.ok("POST", f"reviews/{held['review_id']}/reopen")
    run(org)
    assert org.reviewer.approve(held)["outcome"] == "superseded"


def test_every_task_is_scheduled(database):
    scheduled = set(Schedule.objects.values_list("func", flat=True))
    assert scheduled == set(SCHEDULE)
    assert all(callable(import_string(name)) for name in scheduled)


def test_a_purge_makes_no_more_queries_for_many_owners_than_for_one(org):
    def queries_to_purge(owners):
        org.agent.write_all(
            {"content": f"Brief {n}.", "ttl": 60, "owner_id": f"owner-{n % owners}", "key": f"k{n}"}
            for n in range(20)
        )
        org.backdate(Version, "expires_at", 1)
        run(org)
        org.backdate(Memory, "removed_at", 31)
        with CaptureQueriesContext(connection) as made:
            run(org)
        assert stored(org) == []
        return len(made)

    assert queries_to_purge(1) >= queries_to_purge(20)
