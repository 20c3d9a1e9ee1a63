"""Values that begin and end, with no worker running."""

from datetime import timedelta
from random import Random

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from review.contradictions.find import find_contradictions
from tests.support.cast import OWNER, tables_holding
from tests.support.clock import day, later
from tests.support.parallel import at_once
from tests.support.shipping import HOME, HOTEL, LAKE, WHERE


def test_a_scheduled_value_is_mentioned_and_takes_over_on_its_date(org, home):
    lake = org.agent.write(LAKE, key="address", valid_from=(start := day(10)))
    assert (lake["outcome"], lake["status"], lake["id"]) == ("scheduled", "scheduled", home["id"])
    for _cached in range(2):
        answer = org.agent.recall(WHERE)
        [result] = answer["results"]
        assert (result["content"], result["upcoming"]["content"]) == (HOME, LAKE)
        assert f"NOT YET true: holds from {start[:10]}" in answer["context"]
    assert org.agent.recalled(WHERE, as_of=day(11)) == [LAKE]
    assert org.agent.recalled(WHERE, as_of=day(9)) == [HOME]

    with later(11):
        answer = org.agent.recall(WHERE)
        assert [result["content"] for result in answer["results"]] == [LAKE]
        assert HOME not in answer["context"] and not answer["scheduled"]
        assert org.agent.history(home) == [(HOME, "superseded"), (LAKE, "active")]
    assert [e for e in org.events() if e.startswith("memory.")][1:] == [
        "memory.scheduled",
        "memory.superseded",
    ]


@pytest.mark.parametrize("reader", ["list", "panel", "export", "write"])
def test_every_reader_sees_the_new_value_first(org, home, reader):
    org.agent.write(LAKE, key="address", valid_from=day(1))
    with later(2):
        match reader:
            case "list":
                assert org.agent.contents() == [LAKE]
            case "panel":
                page = org.host.panel().get(reverse("panel")).content.decode()
                assert LAKE in page and HOME not in page
            case "export":
                lines = b"".join(org.admin.call("POST", "exports", {}).streaming_content).decode()
                assert f'"status":"active","content":"{LAKE}"' in lines
            case "write":
                assert org.agent.write(LAKE, key="address")["outcome"] == "duplicate"


def test_the_owner_sees_what_is_coming_and_what_has_ended_and_can_call_it_off(org, home):
    org.agent.write(LAKE, key="address", valid_from="2099-03-01T00:00+08:00")
    org.agent.write("I retire", valid_from="2098-01-01")
    org.agent.write("I am on leave", valid_until="2020-07-16")
    browser = org.host.panel()
    page = browser.get(reverse("panel")).text
    assert all(words in page for words in (HOME, LAKE, "True from March 1, 2099", "I retire"))
    assert "on leave" not in page
    assert "True through July 15, 2020" in browser.get(reverse("panel-forgotten")).text
    browser.post(reverse("panel-call-off", args=[home["id"]]))
    assert org.agent.history(home) == [(HOME, "active"), (LAKE, "outdated")]


def test_readers_and_writers_at_the_moment_of_change_leave_one_truth(org, home):
    org.agent.write(LAKE, key="address", valid_from=day(1))
    with later(2):
        read, write = (
            lambda: org.agent.recalled(WHERE),
            lambda: org.agent.write(HOTEL, key="address"),
        )
        *answers, _written = at_once(read, read, read, write)
        assert all(answer in ([LAKE], [HOTEL]) for answer in answers)
        assert org.agent.history(home) == [
            (HOME, "superseded"),
            (LAKE, "superseded"),
            (HOTEL, "active"),
        ]


def test_a_plan_is_repeated_replaced_moved_and_called_off(org, home):
    start = day(10)
    org.agent.write(LAKE, key="address", valid_from=start)
    assert org.agent.write(LAKE, key="address", valid_from=start)["outcome"] == "duplicate"
    org.agent.write(HOTEL, key="address", valid_from=start)
    org.agent.write(HOTEL, key="address", valid_from=day(20))
    org.agent.write(HOME, key="address")
    assert [s for _, s in org.agent.history(home)] == [
        "active",
        "outdated",
        "outdated",
        "scheduled",
    ]
    org.agent.ok("DELETE", f"memories/{home['id']}/scheduled")
    with later(30):
        assert org.agent.recalled(WHERE) == [HOME]


@pytest.mark.parametrize("held", [False, True])
def test_an_erased_plan_never_begins(org, home, held):
    word = f"quince{org.id}x"
    org.agent.write(f"Ship to {word}", key="address", valid_from=day(1))
    hold = held and org.compliance.ok("POST", "legal-holds", {"owner_id": OWNER})
    org.compliance.ok("POST", "erasures", {"memory_id": home["id"]})
    with later(2):
        assert org.agent.recall(WHERE)["context"] == ""
        assert bool(tables_holding(word)) == held
        if hold:
            org.compliance.ok("DELETE", f"legal-holds/{hold['id']}")
        assert tables_holding(word) == set()


def test_a_value_with_no_predecessor_is_announced_but_is_no_result(org):
    org.agent.write("I like green tea")
    lake = org.agent.write(LAKE, key="address", valid_from=day(3), pinned=True)
    answer = org.agent.recall(WHERE, profile=True)
    assert LAKE not in str([answer[part] for part in ("results", "pinned", "profile")])
    assert [each["content"] for each in answer["scheduled"]] == [LAKE]
    assert org.agent.contents("&status=scheduled") == [LAKE]
    assert org.agent.write(HOME, key="address")["id"] == lake["id"]
    with later(4):
        assert org.agent.recalled(WHERE) == [LAKE]


@pytest.mark.parametrize("start", [None, 2])
def test_a_value_for_a_while_only_interrupts_the_lasting_one(org, home, start):
    org.agent.write(HOTEL, key="address", valid_from=start and day(start), valid_until=day(5))
    assert org.agent.recalled(WHERE, as_of=day(6)) == [HOME]
    with later(3):
        assert org.agent.recalled(WHERE) == [HOTEL]
    with later(6):
        assert org.agent.recalled(WHERE) == [HOME]
        assert org.agent.recalled(WHERE, as_of=day(-2)) == [HOTEL]
        assert org.agent.history(home) == [(HOME, "active"), (HOTEL, "historical")]


def test_a_lasting_change_during_an_interruption_stays(org, home):
    org.agent.write(HOTEL, key="address", valid_until=day(5))
    org.agent.write(LAKE, key="address")
    with later(6):
        assert org.agent.recalled(WHERE) == [LAKE]


def test_an_ended_value_is_history_and_new_dates_make_a_new_version(org):
    leave = org.agent.write("I am on leave", valid_until=day(2))
    assert org.agent.write("I am on leave", valid_until=day(5))["id"] == leave["id"]
    with later(3):
        assert org.agent.recalled("Am I on leave?") == ["I am on leave"]
    with later(6):
        assert org.agent.recall("Am I on leave?", profile=True)["context"] == ""
        assert org.agent.recalled("Am I on leave?", as_of=day(0)) == []
        assert org.agent.contents("&status=historical") == ["I am on leave"]
        [result] = org.agent.recall("When was I on leave?")["results"]
        assert result["past"] and result["valid_until"]


def test_an_edit_can_end_a_value(org, home):
    assert org.agent.edit(home, valid_until=day(-1))["status"] == "historical"
    assert org.agent.recalled(WHERE) == []


def test_a_period_that_is_over_replaces_nothing_and_is_stored_once(org, home):
    past = {"key": "address", "valid_from": day(-900), "valid_until": day(-400)}
    assert [org.agent.write(LAKE, **past)["outcome"] for _ in "12"] == ["historical"] * 2
    assert org.agent.history(home) == [(HOME, "active"), (LAKE, "historical")]
    assert org.agent.recalled(WHERE, as_of=day(-500)) == [LAKE]
    assert org.agent.recalled(WHERE, as_of=day(-200)) == []


def test_a_future_value_passes_the_gate_like_any_other(org):
    org.policy(protected_keys=["tier"])
    org.host.write("The tier is silver", key="tier")
    held = org.agent.write("The tier is gold", key="tier", valid_from=day(1))
    refused = org.agent.write("The tier is platinum", key="tier", valid_from=day(2))
    assert (held["outcome"], refused["outcome"]) == ("held", "held")
    assert org.reviewer.approve(held)["outcome"] == "scheduled"
    org.reviewer.ok("POST", f"reviews/{held['review_id']}/undo")
    assert org.agent.recalled("Which tier?", as_of=day(3)) == ["The tier is silver"]
    org.reviewer.approve(held)
    assert org.agent.status("DELETE", f"memories/{held['id']}/scheduled") == 403
    assert org.agent.recalled("Which tier?") == ["The tier is silver"]
    with later(3):
        assert org.agent.recalled("Which tier?") == ["The tier is gold"]


def test_a_future_value_in_a_large_batch_is_compared_with_todays(org, judging):
    judging.surely_replaces(HOME, lake := f"{LAKE} instead")
    home = org.agent.write(HOME, occurred_at=day(-100))
    others = [f"Crate {number} is blue" for number in range(10)]
    org.agent.write_all([{"content": lake, "valid_from": day(1)}, *others])
    org.work()
    assert org.agent.history(home) == [(HOME, "active"), (lake, "scheduled")]
    with later(2):
        assert org.agent.contents() == [*others, lake]


def test_a_value_stated_while_a_plan_waited_is_compared_when_the_plan_begins(org):
    org.agent.write("I live in York", valid_from=day(1))
    org.agent.write("I live in Leeds")
    with later(2):
        org.agent.recall("Where do I live?")
        find_contradictions(org.operator, 60)
        assert len(org.reviewer.listed("contradictions")) == 1


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"valid_from": "2030-01-02", "valid_until": "2030-01-01"}, "valid_until"),
        ({"valid_from": "2999-01-01", "ttl": 60}, "valid_from"),
    ],
)
def test_an_impossible_period_is_refused(org, fields, named):
    response = org.agent.call("POST", "memories", {"owner_id": OWNER, "content": "x", **fields})
    assert (response.status_code, response.json()["errors"][0]["field"]) == (400, named)


@pytest.mark.parametrize("seed", range(11, 17))
def test_in_any_history_as_of_foretells_what_will_be_recalled(org, seed):
    random = Random(seed)
    with time_machine.travel(timezone.now()) as clock:
        for _step in range(10):
            start, length = random.choice([None, None, -3, 2, 5]), random.choice([None, None, 1, 6])
            org.agent.write(
                random.choice([HOME, LAKE, HOTEL]),
                key="address",
                valid_from=start and day(start),
                valid_until=length and day((start or 0) + length),
                source={"session_id": str(random.random())},
            )
            days = random.choice([0.01, 1.5, 4.5])
            foretold = org.agent.recalled(as_of=day(days))
            clock.shift(timedelta(days))
            assert org.agent.recalled() == foretold == org.agent.recalled(as_of=day(0))
            assert len(foretold) <= 1


def test_a_visitors_plan_and_interruption_survive_a_merge(org, home):
    org.agent.write(HOTEL, key="address", valid_until=day(2))
    org.agent.write(LAKE, key="address", valid_from=day(10), owner_id="visitor")
    org.host.ok("POST", "owners/merge", {"from_owner_id": "visitor", "into_owner_id": OWNER})
    for days, address in ((0, HOTEL), (3, HOME), (11, LAKE)):
        with later(days):
            assert org.agent.recalled(WHERE) == [address]
