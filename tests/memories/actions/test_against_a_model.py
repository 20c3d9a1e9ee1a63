"""Random histories of one attribute, checked after every step."""

import random

import pytest

VALUES = ["Invoices go by post.", "Invoices go by email.", "Invoices go by fax."]


@pytest.mark.parametrize("seed", range(8))
def test_recall_gives_exactly_the_last_accepted_value(org, seed):
    rng = random.Random(seed)
    truth, known, holds = None, [], []

    def settle(response, content):
        nonlocal truth
        assert response.status_code in (200, 201, 202, 400, 404, 409)
        if response.status_code < 300:
            known.append(result := response.json())
            if result["outcome"] == "held":
                holds.append(result)
            elif result["status"] == "active":
                truth = content(result)

    def content_of(result):
        return org.admin.versions(result)[result["version"] - 1]["content"]

    for _ in range(40):
        value, step = rng.choice(VALUES), rng.random()
        target = rng.choice(known) if known else None
        if step < 0.4 or target is None:
            body = {"owner_id": "u1", "key": "k", "confidence": rng.choice([0.5, 0.85, 1])}
            body["pinned"] = rng.choice([None, None, True, False])
            settle(org.agent.call("POST", "memories", body | {"content": value}), content_of)
        elif step < 0.6 and holds:
            decision = rng.choice([{}, {"content": value}, {"decision": "reject"}])
            settle(org.reviewer.decide(rng.choice(holds), **decision), content_of)
        elif step < 0.7 and holds:
            path = f"reviews/{rng.choice(holds)['review_id']}/reopen"
            settle(org.reviewer.call("POST", path), content_of)
        elif step < 0.8:
            body = {"version": target["version"], "content": value}
            settle(org.agent.call("PATCH", f"memories/{target['id']}", body), content_of)
        elif step < 0.9:
            settle(org.agent.call("POST", f"memories/{target['id']}/restore"), content_of)
        else:
            if any(m["id"] == target["id"] for m in org.agent.listed("memories?owner_id=u1")):
                truth = None
            org.agent.call("DELETE", f"memories/{target['id']}?hard={rng.random() < 0.3}")

        expected = [truth] if truth else []
        assert org.agent.contents() == org.agent.recalled("How do invoices go?") == expected
        for review in org.reviewer.listed("reviews"):
            assert (review["current"] and review["current"]["content"]) == truth
