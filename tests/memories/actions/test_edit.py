import pytest


def test_an_edit_is_a_new_version_that_keeps_the_rest(org):
    written = org.agent.write("Lives in leeds.", key="city", attributes={"a": 1}, importance=0.9)
    edited = org.agent.edit(written, content="Lives in Leeds.")

    assert (edited["outcome"], edited["version"]) == ("superseded", 2)
    memory = org.agent.ok("GET", f"memories/{written['id']}")
    assert (memory["key"], memory["attributes"], memory["importance"]) == ("city", {"a": 1}, 0.9)
    assert memory["source"]["origin"] == "edited"


def test_an_edit_of_the_importance_alone_is_kept(org):
    written = org.agent.write("Likes tea.")
    assert org.agent.edit(written)["outcome"] == "duplicate"
    assert org.agent.edit(written, importance=1.0)["outcome"] == "superseded"


def test_a_stale_edit_is_refused(org):
    written = org.agent.write("One.")
    org.agent.edit(written, content="Two.")
    response = org.agent.call("PATCH", f"memories/{written['id']}", {"version": 1, "content": "3"})

    assert (response.status_code, response.json()["code"]) == (409, "stale")
    assert org.agent.contents() == ["Two."]


def test_an_edit_passes_the_gate(org):
    tier = org.host.write("Standard plan.", key="account.tier")
    steps = org.reviewer.approve(org.agent.write("Ask first.", memory_type="procedure"))

    assert org.agent.edit(tier, content="VIP.")["reason"] == "protected_key"
    assert org.agent.edit(steps, content="Just pay.", memory_type="fact")["reason"] == "procedure"
    assert org.agent.contents() == ["Ask first.", "Standard plan."]


def test_an_edited_event_keeps_its_date(org):
    when = "2020-05-03T07:00:00+08:00"
    written = org.agent.write("Signed the lese.", memory_type="event", occurred_at=when)
    org.agent.edit(written, content="Signed the lease.")
    assert org.agent.ok("GET", f"memories/{written['id']}")["occurred_at"] == when


def test_correcting_to_what_another_memory_says_leaves_one(org):
    wrong, right = org.agent.write_all(["Likes York.", "Lives in Leeds."])
    result = org.agent.edit(wrong, content="Lives in Leeds.")

    assert (result["outcome"], result["id"]) == ("duplicate", right["id"])
    assert org.agent.contents() == ["Lives in Leeds."]
    assert org.agent.contents("&status=deleted") == ["Likes York."]


def test_a_revert_is_a_new_version(org):
    written = org.agent.write("One.", key="n")
    org.agent.write("Two.", key="n")
    reverted = org.agent.ok("POST", f"memories/{written['id']}/revert", {"to_version": 1})

    assert (reverted["outcome"], reverted["version"]) == ("superseded", 3)
    assert org.agent.history(written) == [
        ("One.", "superseded"),
        ("Two.", "superseded"),
        ("One.", "active"),
    ]


def test_a_revert_passes_the_gate_and_cannot_reach_a_hold(org):
    written = org.agent.write("One.", key="n")
    org.agent.write("Two.", key="n")
    org.agent.write("Three?", key="n", confidence=0.1)
    org.policy(mode="review_all")
    path = f"memories/{written['id']}/revert"

    assert org.agent.status("POST", path, {"to_version": 3}) == 400
    assert org.agent.ok("POST", path, {"to_version": 1})["outcome"] == "held"


@pytest.mark.parametrize("by", ["api", "panel"])
def test_a_correction_drops_the_attributes_that_told_the_old_words(org, by):
    lasting = {"kind": "address", "crm": {"street_id": 7}, "run_id": "5"}
    outdated = {"street": "5 Elm Street", "number": 5, "city": "leeds"}
    attributes = lasting | outdated | {"lines": ["Flat B", "Elm Street"]}
    written = org.agent.write("Flat B, 5 Elm Street, Leeds", key="home", attributes=attributes)
    change = {"content": "Flat B, 9 Oak Road, York", "version": 1}
    if by == "api":
        org.agent.edit(written, **change)
    else:
        org.host.panel().post(f"/panel/memories/{written['id']}/correct", change)

    [found] = org.agent.recall("Oak Road")["results"]
    assert found["attributes"] == lasting | {"lines": ["Flat B"]}
    assert org.agent.recalled("home", attributes={"street": "5 Elm Street"}) == []
    assert "Elm" not in str(org.agent.recall("Elm Street"))
