from functools import partial

from tests.support.parallel import at_once

EVENT = {"owner_id": "u1", "content": "Order shipped.", "memory_type": "event"}
KEY = {"Idempotency-Key": "k1"}


def test_a_retry_gets_the_first_result_and_writes_nothing(org):
    first, again = (org.agent.call("POST", "memories", EVENT, **KEY) for _ in range(2))

    assert (again.status_code, again.json()) == (201, first.json())
    assert again["Idempotent-Replayed"] == "true"
    assert org.agent.contents() == ["Order shipped."]


def test_parallel_retries_write_once(org):
    results = at_once(*[partial(org.agent.ok, "POST", "memories", EVENT, **KEY)] * 8)
    assert len({result["id"] for result in results}) == 1


def test_a_late_retry_neither_undoes_a_change_nor_brings_back_an_erased_memory(org):
    body = {"owner_id": "u1", "content": "By post.", "key": "invoices"}
    written = org.agent.ok("POST", "memories", body, **KEY)
    org.agent.write("By email.", key="invoices")
    org.agent.ok("POST", "memories", body, **KEY)
    assert org.agent.contents() == ["By email."]

    org.host.delete(written, hard=True)
    org.agent.ok("POST", "memories", body, **KEY)
    assert org.agent.contents() == []


def test_a_key_belongs_to_one_request_and_one_caller(org):
    org.agent.ok("POST", "memories", EVENT, **KEY)
    other = EVENT | {"content": "Order lost."}
    assert org.agent.call("POST", "memories", other, **KEY).json()["code"] == "key_reused"
    assert org.host.ok("POST", "memories", other, **KEY)["outcome"] == "created"


def test_a_refused_request_can_be_retried_under_its_key(org):
    org.policy(mode="read_only")
    assert org.agent.call("POST", "memories", EVENT, **KEY).status_code == 403
    org.policy(mode="auto")
    assert org.agent.call("POST", "memories", EVENT, **KEY).status_code == 201


def test_edits_and_batches_are_retriable_too(org):
    path = f"memories/{org.agent.write('One.')['id']}"
    edit = partial(org.agent.ok, "PATCH", path, {"version": 1, "content": "Two."}, **KEY)
    items = {"items": [EVENT, {}, EVENT | {"content": "Paid."}]}
    batch = partial(org.host.ok, "POST", "memories/batch", items, **KEY)
    assert (edit(), batch()) == (edit(), batch())
    assert len(org.agent.contents()) == 3


def test_next_leads_through_a_list_once(org):
    written = org.agent.write_all({"content": f"Note {n}", "key": f"n{n}"} for n in range(7))
    for _ in range(5):
        org.agent.recall("Note 3", top_k=1)

    def walk(path):
        found = []
        while path:
            page = org.admin.ok("GET", path.split("/api/v1/")[-1])
            found += page["results"]
            path = page["next"]
        return found

    assert [m["id"] for m in walk("memories?owner_id=u1&limit=3")] == [w["id"] for w in written][
        ::-1
    ]
    assert len(walk("audit?event=memory.created&limit=2")) == 7
    deliveries = walk(f"memories/{written[3]['id']}/recalls?limit=2")
    given = [(each["kind"], each["received_by"]["id"]) for each in deliveries]
    assert given == [("read", org.admin.id)] + [("recall", org.agent.id)] * 5
