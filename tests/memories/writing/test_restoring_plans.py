"""What a rollback or a restore does to plans and interruptions."""

import pytest

from tests.support.clock import day, later
from tests.support.shipping import HOME, HOTEL, LAKE, WHERE


@pytest.mark.parametrize("noticed_after", [0, 15])
def test_a_rollback_brings_back_the_plan_that_was_overwritten(org, home, noticed_after):
    start, rogue = day(10), org.key()
    org.agent.write(LAKE, key="address", valid_from=start)
    rogue.write("Ship to the car park", key="address", valid_from=start)
    rogue.write(HOTEL, key="address", valid_from=start)
    with later(noticed_after):
        done = org.in_bulk("roll_back", api_key_id=rogue.id)
        assert org.agent.recalled(WHERE) == [LAKE if noticed_after else HOME]
        assert org.agent.recalled(WHERE, as_of=day(20)) == [LAKE]
        org.compliance.ok("POST", f"bulk/{done['id']}/undo")
        assert org.agent.recalled(WHERE, as_of=day(20)) == [HOTEL]


@pytest.mark.parametrize("noticed_after", [0, 15])
@pytest.mark.parametrize("also_deleted", [False, True])
def test_a_rollback_brings_back_the_plan_that_a_key_deleted(org, home, noticed_after, also_deleted):
    rogue = org.key()
    org.agent.write(LAKE, key="address", valid_from=day(10))
    rogue.ok("DELETE", f"memories/{home['id']}/scheduled")
    if also_deleted:
        rogue.ok("DELETE", f"memories/{home['id']}")
    with later(noticed_after):
        for _again in range(2):
            done = org.in_bulk("roll_back", api_key_id=rogue.id)
            assert org.agent.recalled(WHERE) == [LAKE if noticed_after else HOME]
            assert org.agent.recalled(WHERE, as_of=day(20)) == [LAKE]
            org.compliance.ok("POST", f"bulk/{done['id']}/undo")
            assert org.agent.recalled(WHERE, as_of=day(20)) == ([] if also_deleted else [HOME])


def test_a_rollback_brings_back_a_deleted_memory_with_its_plan(org, home):
    rogue = org.key()
    org.agent.write(LAKE, key="address", valid_from=day(10))
    rogue.ok("DELETE", f"memories/{home['id']}")
    org.in_bulk("roll_back", api_key_id=rogue.id)
    assert [org.agent.recalled(WHERE, as_of=day(days)) for days in (1, 20)] == [[HOME], [LAKE]]


def test_a_restored_memory_has_its_plan(org, home):
    org.agent.write(LAKE, key="address", valid_from=day(10))
    org.agent.ok("DELETE", f"memories/{home['id']}")
    org.agent.ok("POST", f"memories/{home['id']}/restore")
    assert [org.agent.recalled(WHERE, as_of=day(days)) for days in (1, 20)] == [[HOME], [LAKE]]


def test_a_rollback_leaves_the_plan_that_somebody_else_called_off(org, home):
    rogue = org.key()
    org.agent.write(LAKE, key="address", valid_from=day(10))
    rogue.write(HOTEL, key="address")
    org.agent.ok("DELETE", f"memories/{home['id']}/scheduled")
    org.in_bulk("roll_back", api_key_id=rogue.id)
    assert org.agent.recalled(WHERE, as_of=day(20)) == [HOME]


def test_a_rollback_leaves_the_plan_that_somebody_else_made_since(org, home):
    start, rogue = day(10), org.key()
    org.agent.write("Ship to the warehouse", key="address", valid_from=start)
    rogue.write(HOTEL, key="address", valid_from=start)
    org.agent.write(LAKE, key="address", valid_from=start)
    rogue.write("Ship to the car park", key="address")
    org.in_bulk("roll_back", api_key_id=rogue.id)
    assert [org.agent.recalled(WHERE, as_of=day(days)) for days in (1, 20)] == [[HOME], [LAKE]]


def test_deleting_takes_the_plan_and_the_past_along_and_restoring_brings_them_back(org, home):
    org.agent.write(HOTEL, key="address")
    org.agent.write(LAKE, key="address", valid_from=day(1))
    org.agent.delete(home)
    with later(2):
        assert org.agent.recall("Where did we ship to before?")["context"] == ""
        org.agent.ok("POST", f"memories/{home['id']}/restore")
        assert org.agent.recalled(WHERE) == [LAKE]


def test_restoring_after_an_interruption_has_ended_brings_back_the_lasting_value(org, home):
    org.agent.write(HOTEL, key="address", valid_until=day(1))
    org.agent.delete(home)
    with later(2):
        org.agent.ok("POST", f"memories/{home['id']}/restore")
        assert org.agent.recalled(WHERE) == [HOME]
