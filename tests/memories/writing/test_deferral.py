"""Large batches and keyed writes are compared by a worker, with the same result in the end."""

import pytest

from memories.writing.deferral import MOST_AT_ONCE
from tests.support.cast import OWNER, tables_holding

OLD, NEW = "I live in Berlin.", "I now live in Paris."
FILLER = [f"Owns model train no. {n}." for n in range(MOST_AT_ONCE)]


def in_a_batch(org, *items, writer=None):
    return (writer or org.agent).write_all([*FILLER, *items])[len(FILLER) :]


def left(org):
    return {words: doubt for words, doubt in org.agent.doubts().items() if words not in FILLER}


def test_the_work_shows_as_a_job_until_it_is_done(org, judging):
    judging.surely_replaces(OLD, NEW)
    old, new = in_a_batch(org, OLD, NEW)
    assert (old["outcome"], new["outcome"]) == ("created", "created")
    [job] = org.agent.listed("jobs?status=waiting")
    assert (job["trigger"], job["session_id"], job["owner_id"]) == ("write", None, OWNER)
    assert org.key().listed("jobs?status=waiting") == []

    org.work()
    [result] = org.admin.ok("GET", f"jobs/{job['id']}")["results"]
    assert (result["outcome"], result["id"]) == ("superseded", old["id"])
    assert org.admin.listed("jobs?status=waiting") == []
    assert org.agent.history(old) == [(OLD, "superseded"), (NEW, "active")]


def test_a_batch_is_no_way_round_a_reviewer(org, judging):
    judging.may_replace(OLD, NEW)
    org.agent.write(OLD)
    in_a_batch(org, NEW)
    org.work()
    assert left(org) == {OLD: True}
    [review] = org.reviewer.listed("reviews")
    org.reviewer.approve({"review_id": review["id"]})
    assert left(org) == {NEW: False}


def test_what_contradicts_a_protected_value_is_never_in_use(org, judging):
    tier, claim = "We are on the basic tier.", "We are on the gold tier now."
    org.host.write(tier, key="account.tier")
    judging.surely_replaces(tier, claim)
    assert in_a_batch(org, claim, writer=org.host)[0]["reason"] == "protected_key"


def test_a_rejected_statement_does_not_come_back_in_other_words(org, judging):
    rejected, again = "Our office is in Lyon.", "Our office is located in Lyon."
    org.reviewer.decide(org.agent.write(rejected, confidence=0.6), "reject")
    judging.repeats(rejected, again)
    in_a_batch(org, again)
    org.work()
    assert left(org) == {}


def test_a_repeat_is_merged_and_its_id_stays_good(org, judging):
    first, again = "Our depot is in Zanzibar.", "Our depot is located in Zanzibar."
    judging.repeats(first, again)
    kept, merged = in_a_batch(org, first, again)
    org.work()
    assert left(org) == {first: False}
    assert org.agent.ok("GET", f"memories/{merged['id']}")["id"] == kept["id"]
    org.host.delete(merged, hard=True)
    assert not tables_holding("located in Zanzibar")
    assert org.agent.status("GET", f"memories/{merged['id']}") == 404


def test_another_organization_cannot_follow_a_former_id(org, outsider, judging):
    judging.surely_replaces(OLD, NEW)
    _, new = in_a_batch(org, OLD, NEW)
    org.work()
    assert outsider.admin.status("GET", f"memories/{new['id']}") == 404


def test_a_new_key_takes_over_the_keyless_memory_that_it_changes(org, judging):
    judging.surely_replaces(OLD, NEW)
    old = org.agent.write(OLD)
    org.agent.write(NEW, key="home")
    org.work()
    assert org.agent.write("Oslo", key="home")["id"] == old["id"]


def test_keyed_writes_and_events_leave_no_work_where_every_memory_has_a_key(org):
    org.agent.write_all([{"content": words, "key": words} for words in FILLER * 2])
    org.agent.write(OLD, key="home")
    org.agent.write(NEW, memory_type="event")
    assert org.admin.listed("jobs") == []


@pytest.mark.parametrize("meanwhile", ["delete", "erase", "edit"])
def test_what_happens_to_a_write_meanwhile_stands(org, judging, meanwhile):
    judging.surely_replaces(OLD, NEW)
    _, new = in_a_batch(org, OLD, NEW)
    if meanwhile == "edit":
        org.agent.edit(new, content="I like Paris.")
    else:
        org.host.delete(new, hard=meanwhile == "erase")
    org.work()
    assert left(org).keys() - {"I like Paris."} == {OLD}
    assert [job["status"] for job in org.admin.listed("jobs")] == ["done"]


def test_erasing_the_owner_takes_the_job(org, judging):
    in_a_batch(org, OLD)
    org.compliance.ok("POST", "erasures", {"owner_id": OWNER})
    assert org.admin.listed("jobs") == []


def test_a_pause_does_not_leave_a_batch_uncompared(org, judging):
    judging.may_replace(OLD, NEW)
    in_a_batch(org, OLD, NEW)
    org.host.ok("POST", "owners/pause", {"owner_id": OWNER, "paused": True})
    org.work()
    assert left(org) == {OLD: True}
