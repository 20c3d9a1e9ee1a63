from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from django.db import connection
from django.utils import timezone

from memories.figures import tallies
from memories.models import Recall, Tally, Version
from tests.support.feedback import rate, rate_again


@pytest.fixture
def tally(org, monkeypatch):
    monkeypatch.setattr(tallies, "SLACK", timedelta())
    return lambda: tallies.bring_up_to_date(org.operator)


def overview(org, filters=""):
    return org.compliance.ok("GET", f"overview?{filters}")


def end(org, recall_id, succeeded):
    org.agent.ok("POST", f"recall/{recall_id}/outcome", {"succeeded": succeeded})


def test_the_figures_are_the_same_before_and_after_tallying(org, outsider, tally):
    outsider.agent.write("Has a dog.")
    cat, *_ = org.agent.write_all(["Has a cat."] * 2 + [{"content": "Hm.", "confidence": 0.5}])
    org.agent.write("Buys tea.", namespace="crm", owner_id="teammate")
    end(org, rate(org.agent, cat, "cat", wrong=True), False)
    end(org, org.agent.recall("cat")["recall_id"], True)
    end(org, org.agent.recall("cat", owner_id="nobody")["recall_id"], False)
    org.agent.recall()

    live = overview(org)
    total = live["total"]
    assert {k: n for k, n in total["writes"].items() if n} == {
        "created": 2,
        "duplicate": 1,
        "held": 1,
    }
    assert (total["recalls"], total["hits"]) == (4, {"count": 2, "of": 3})
    assert total["pollution"] == {"count": 1, "of": 3}
    assert total["success_with_memories"] == {"count": 1, "of": 2}
    assert total["success_without_memories"] == {"count": 0, "of": 1}
    for _ in range(2):
        tally()
        assert overview(org) == live
    with org.rows():
        assert Tally.objects.filter(measure="hit").get().count == 2
    assert sum(overview(org, "namespace=crm")["total"]["writes"].values()) == 1


def test_a_late_word_replaces_the_first_under_the_day_of_its_recall(org, tally):
    cat = org.agent.write("Has a cat.")
    recall_id = rate(org.agent, cat, "cat", wrong=True)
    end(org, recall_id, False)
    org.backdate(Recall, "at", 8)
    tally()
    rate_again(org.agent, recall_id, cat, helpful=True)
    end(org, recall_id, True)

    that_day = overview(org)["series"][-9]
    assert that_day["pollution"] == {"count": 0, "of": 1}
    assert that_day["success_with_memories"] == {"count": 1, "of": 1}
    assert overview(org, "days=7")["total"]["recalls"] == 0
    assert overview(org, "days=90")["series"][-3]["recalls"] == 1


def test_a_write_that_commits_after_later_ones_were_tallied_is_counted(org, tally):
    written, tallied, agent = Event(), Event(), org.agent

    def write_slowly():
        with org.rows():
            agent.write("Slow.", owner_id="teammate")
            written.set()
            tallied.wait(30)
        connection.close()

    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(write_slowly)
        assert written.wait(30)
        agent.write("Quick.")
        tally()
        tallied.set()
        slow.result()
    tally()
    assert overview(org)["total"]["writes"]["created"] == 2


def test_latency_is_the_recalls_own_to_within_a_tenth(org):
    ids = [org.agent.recall("cat")["recall_id"] for _ in range(3)]
    with org.rows():
        assert not Recall.objects.filter(microseconds=0).exists()
        for recall_id, taken in zip(ids, (900, 2_000, 50_000), strict=True):
            Recall.objects.filter(id=recall_id).update(microseconds=taken)
    total = overview(org)["total"]
    assert [total["latency_p50_ms"], total["latency_p95_ms"]] == pytest.approx([2, 50], rel=0.1)


def test_review_is_shown_by_age_and_by_confidence_beside_the_thresholds(org):
    org.policy(hold_below=0.75)
    old, _, *decided = org.agent.write_all(
        {"content": f"Guess {n}.", "key": f"k{n}", "confidence": sure}
        for n, sure in enumerate([0.1, 0.1, 0.7, 0.74, 0.3])
    )
    org.backdate(Version, "recorded_at", 4, id=old["review_id"])
    decided.append(org.agent.write("Refund first.", memory_type="procedure"))
    for held, decision in zip(decided, ("approve", "reject", "reject", "reject"), strict=True):
        org.reviewer.decide(held, decision)

    found = overview(org)
    assert [age["waiting"] for age in found["queue"]] == [1, 0, 0, 1, 0]
    bands = {b["lowest"]: b["approved"] for b in found["approval"] if b["approved"]["of"]}
    assert bands == {0.3: {"count": 0, "of": 1}, 0.7: {"count": 1, "of": 2}}
    page = org.signed_in("compliance").get("/overview?days=90&namespace=default").text
    for shown in ("Held below 0.75", "50% (1 / 2)", "Too little data to rely on: 3", "No data"):
        assert shown in page


@pytest.mark.parametrize(("filters", "status"), [("days=8", 400), ("namespace=none", 404)])
def test_a_bad_filter_is_refused(org, filters, status):
    refused = org.admin.call("GET", f"overview?{filters}")
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (
        status,
        filters.split("=")[0],
    )
    assert org.signed_in("admin").get(f"/overview?{filters}").status_code == status


def test_days_are_counted_where_the_viewer_is(org, tally):
    org.agent.recall("cat")
    evening = (timezone.now() - timedelta(3)).replace(hour=20)
    with org.rows():
        Recall.objects.update(at=evening)
    tally()
    for zone, later in (("UTC", 0), ("Asia/Shanghai", 1)):
        series = overview(org, f"time_zone={zone}")["series"]
        days = [day["first_day"] for day in series if day["recalls"]]
        assert days == [str(evening.date() + timedelta(later))]
