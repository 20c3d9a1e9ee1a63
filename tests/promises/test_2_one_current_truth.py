"""Parallel writers, each on a real connection, make one active value: never two, never none."""

from collections import Counter
from functools import partial

import pytest
from django.db import IntegrityError

from memories.models import Version
from tests.support.cast import OWNER
from tests.support.parallel import at_once


def outcomes(results):
    return Counter(result["outcome"] for result in results)


def test_the_same_words_twenty_times_at_once_are_one_memory(org):
    write = partial(org.agent.write, "Our warehouse is in Ningbo.", namespace="brand-new")
    results = at_once(*[write] * 20)

    assert outcomes(results) == {"created": 1, "duplicate": 19}
    assert len(org.agent.versions(results[0])[0]["sources"]) == 20


def test_twenty_values_at_once_leave_one_active(org):
    results = at_once(*[partial(org.agent.write, f"Limit {n}.", key="limit") for n in range(20)])

    assert outcomes(results) == {"created": 1, "superseded": 19}
    statuses = [status for _, status in org.agent.history(results[0])]
    assert statuses == ["superseded"] * 19 + ["active"]


def test_of_two_edits_of_one_version_one_wins(org):
    path = f"memories/{org.agent.write('One.')['id']}"
    edits = [{"version": 1, "content": f"Edit {n}."} for n in range(6)]
    statuses = at_once(*[partial(org.agent.status, "PATCH", path, edit) for edit in edits])
    assert sorted(statuses) == [200] + [409] * 5


def test_of_parallel_decisions_one_wins(org):
    held = org.agent.write("Has a cat.", confidence=0.5)
    responses = at_once(*[partial(org.reviewer.decide, held, d) for d in ["approve", "reject"] * 3])
    assert sorted(response.status_code for response in responses) == [200] + [409] * 5


def test_parallel_approvals_in_a_shared_namespace_leave_one_value(org):
    org.share("policy")
    author = org.key(propose=["policy"])
    fields = {"owner_id": None, "namespace": "policy", "key": "refunds"}
    holds = [author.write(f"Refunds within {n} days.", **fields) for n in range(5)]
    at_once(*[partial(org.admin.decide, held) for held in holds])
    assert len(author.listed("memories?namespace=policy")) == 1


def test_batches_that_cross_do_not_deadlock(org):
    items = [{"content": "Tea.", "owner_id": f"o{n}", "owner_name": "Name"} for n in range(30)]
    plain = [item | {"owner_name": None} for item in items]
    batches = at_once(
        *[partial(org.agent.write_all, b) for b in (items, items[::-1], plain, plain[::-1])]
    )
    assert outcomes(r for batch in batches for r in batch) == {"created": 30, "duplicate": 90}


def test_writes_that_race_an_erasure_all_succeed(org):
    org.agent.write("Before.")
    erase = partial(org.compliance.status, "POST", "erasures", {"owner_id": OWNER})
    writes = [
        partial(
            org.agent.status,
            "POST",
            "memories",
            {"owner_id": OWNER, "content": f"{n}", "namespace": f"n{n % 3}"},
        )
        for n in range(9)
    ]
    assert set(at_once(erase, *writes)) == {201}
    assert "Before." not in org.agent.contents()


def test_recall_always_finds_a_value_while_it_changes(org):
    agent = org.agent
    agent.write("The door code is 0.", key="door", memory_type="task_state")

    def change():
        for n in range(1, 30):
            agent.write(f"The door code is {n}.", key="door", memory_type="task_state")

    _, found = at_once(change, lambda: [len(agent.recalled("door code")) for _ in range(60)])
    assert set(found) == {1}


def test_a_list_never_meets_half_an_erasure(org):
    written = org.agent.write_all([f"Note {n}" for n in range(40)])
    erase = lambda: [org.host.delete(item, hard=True) for item in written]  # noqa: E731
    _, counts = at_once(erase, lambda: [len(org.agent.contents()) for _ in range(40)])
    assert counts == sorted(counts, reverse=True)


def test_the_constraints_hold_without_the_gate(org):
    org.agent.write_all([{"content": "One.", "key": "a"}, {"content": "Two.", "key": "a"}])
    org.agent.write("Other.", key="b")

    with pytest.raises(IntegrityError, match="one_active_version"), org.rows():
        Version.objects.filter(content="One.").update(status="active", key="c")
    with pytest.raises(IntegrityError, match="one_active_value"), org.rows():
        Version.objects.filter(content="Other.").update(key="a")
