import pytest

from memories.actions.bulk import bulk_changes
from tests.support.cast import OWNER, SESSION, days_ago


def undo(org, operation):
    return org.compliance.ok("POST", f"bulk/{operation['id']}/undo")


def test_retiring_is_previewed_and_can_be_undone(org):
    org.agent.write_all(
        [
            {"content": "Free shipping over 50.", "key": "perk.shipping"},
            {"content": "Free returns.", "key": "perk.returns", "owner_id": "teammate"},
            {"content": "Likes perks.", "key": "perks"},
        ]
    )
    selection = {"kind": "retire", "key": "Perk.*"}
    preview = org.compliance.ok("POST", "bulk/preview", selection)
    assert (preview["memories"], preview["owners"], len(org.agent.contents())) == (2, 2, 2)

    org.agent.write("Free gift.", key="perk.gift")
    done = org.compliance.ok("POST", "bulk", selection | {"previewed_at": preview["previewed_at"]})
    assert (done["stage"], done["changed"]) == ("done", 2)
    assert org.agent.contents() == ["Free gift.", "Likes perks."]

    org.agent.write("Returns cost 5.", key="perk.returns", owner_id="teammate")
    assert undo(org, done)["undone"] == 1
    assert "Free shipping over 50." in org.agent.recalled("shipping")
    assert org.agent.recalled("returns", owner_id="teammate") == ["Returns cost 5."]
    assert org.compliance.status("POST", f"bulk/{done['id']}/undo") == 409


@pytest.mark.parametrize(
    "body", [{"kind": "retire"}, {"kind": "roll_back", "namespace": "default"}]
)
def test_nothing_chooses_everything(org, body):
    assert org.admin.status("POST", "bulk/preview", body | {"since": days_ago(9)}) == 400


@pytest.mark.parametrize("by", ["api_key_id", "session_id", "import_id"])
def test_a_rollback_brings_earlier_values_back_and_can_be_undone(org, by):
    rogue, source = org.key(), {"session_id": "bad", "import_id": "bad"}
    org.agent.write("Bank is Acme.", key="bank", occurred_at=days_ago(5))
    rogue.write_all(
        {"content": content, "source": source, **more}
        for content, more in [
            ("Bank is Evil.", {"key": "bank", "occurred_at": days_ago(3)}),
            ("Bank is Worse.", {"key": "bank"}),
            ("Likes spam.", {}),
            ("Likes tea.", {}),
            ("Unsure.", {"confidence": 0.5}),
        ]
    )
    org.agent.write("Likes tea.")
    poisoned = org.agent.contents()
    done = org.in_bulk("roll_back", **{by: rogue.id if by == "api_key_id" else "bad"})

    assert org.agent.contents() == ["Bank is Acme.", "Likes tea."]
    assert org.agent.recalled("bank", as_of=days_ago(2)) == ["Bank is Acme."]
    assert (done["changed"], org.reviewer.listed("reviews")) == (3, [])

    assert undo(org, done)["undone"] == 3
    assert org.agent.contents() == poisoned
    assert org.agent.recalled("bank", as_of=days_ago(2)) == ["Bank is Evil."]
    assert [review["content"] for review in org.reviewer.listed("reviews")] == ["Unsure."]


def test_a_rollback_keeps_anothers_hold_and_suppresses_nothing(org):
    rogue = org.key()
    rogue.write("Bank is Evil.", key="bank")
    org.agent.write("Bank is Acme.", key="bank", confidence=0.5)
    rogue.write("Likes tea.", occurred_at=days_ago(1))
    org.in_bulk("roll_back", api_key_id=rogue.id)

    org.reviewer.approve({"review_id": org.reviewer.listed("reviews")[0]["id"]})
    assert rogue.write("Likes tea.", occurred_at=days_ago(1))["outcome"] == "created"
    assert org.agent.contents() == ["Bank is Acme.", "Likes tea."]


def test_a_read_only_namespace_never_ends_with_neither_value(org):
    org.agent.write("Bank is Acme.", key="bank")
    org.host.write("Bank is Evil.", key="bank")
    org.policy(mode="read_only")
    assert org.in_bulk("roll_back", api_key_id=org.host.id)["changed"] == 0
    assert org.agent.contents() == ["Bank is Evil."]


def test_workers_finish_a_large_change_whatever_is_erased_meanwhile(org, monkeypatch):
    monkeypatch.setattr(bulk_changes, "BATCH", 2)
    org.agent.write_all({"content": f"Note {n}.", "owner_id": f"u{n % 2}"} for n in range(8))
    started = org.in_bulk("retire", contains="note")
    assert (started["stage"], started["changed"]) == ("running", 2)
    org.compliance.ok("POST", "erasures", {"owner_id": "u0"})
    bulk_changes.resume(org.operator, seconds=60)
    assert org.admin.ok("GET", f"bulk/{started['id']}")["stage"] == "done"
    assert org.admin.listed("memories") == []

    undo(org, started)
    bulk_changes.resume(org.operator, seconds=60)
    assert len(org.agent.listed(f"memories?owner_id={OWNER}")) == 4


def test_undoing_a_retirement_brings_back_its_holds_and_its_confidence(org):
    written = org.agent.write("Lives in York.", key="home", confidence=0.82)
    org.agent.write("Lives in Bath.", key="home", confidence=0.85)
    undo(org, org.in_bulk("retire", key="home"))
    assert org.agent.ok("GET", f"memories/{written['id']}")["confidence"] == 0.82
    [review] = org.reviewer.listed("reviews")
    assert (review["content"], review["reason"]) == ("Lives in Bath.", "conflict")


def test_a_rollback_takes_words_that_another_key_only_pinned(org):
    rogue = org.key()
    org.agent.write("Lives in York.", key="home")
    org.agent.edit(rogue.write("Lives in Bath.", key="home"), pinned=True)
    org.in_bulk("roll_back", api_key_id=rogue.id)
    assert org.agent.contents() == ["Lives in York."]


def test_what_is_rolled_back_is_gone_for_agents_and_its_owner_can_erase_it(org):
    written = org.agent.write("Has a harpsichord.")
    org.in_bulk("roll_back", api_key_id=org.agent.id)
    path, browser = f"memories/{written['id']}", org.host.panel()
    assert org.agent.status("GET", path) == org.agent.status("GET", f"{path}/versions") == 404
    assert "harpsichord" in browser.get("/panel/forgotten").text
    browser.post(f"/panel/{path}/erase")
    assert org.admin.status("GET", path) == 404


def test_undoing_a_rollback_leaves_a_hold_that_has_been_rejected_since(org):
    held = org.agent.write("Likes tea.", confidence=0.5)
    operation = org.in_bulk("roll_back", api_key_id=org.agent.id)
    org.reviewer.decide(org.reviewer.ok("POST", f"reviews/{held['review_id']}/reopen"), "reject")
    undo(org, operation)
    assert org.reviewer.listed("reviews") == []


@pytest.mark.parametrize("kind", ["retire", "roll_back"])
def test_an_undo_passes_over_versions_that_have_been_erased(org, kind):
    org.agent.write("Lives in York.", key="home", source={"session_id": "chat-1"})
    org.agent.write("Lives in Bath.", key="home", confidence=0.85)
    operation = org.in_bulk(kind, key="home", api_key_id=org.agent.id)
    org.compliance.ok("POST", "erasures", SESSION)
    assert undo(org, operation)["stage"] == "undone"
    assert org.agent.contents() == []


def test_the_screen_chooses_by_attributes_and_keeps_only_impersonal_filters(org):
    org.agent.write_all([{"content": "Pays less.", "attributes": {"plan": "legacy"}}, "Rows."])
    browser = org.signed_in("compliance")
    assert "cannot be used" in browser.post("/bulk", {"attributes": "[1]"}).text
    form = {"attributes": '{"plan": "legacy"}', "namespace": "default", "since": "2020-01-02T03:04"}
    page = browser.post("/bulk", form | {"previewed_at": days_ago(0)}, follow=True).text

    assert org.agent.contents() == ["Rows."]
    assert all(f"<strong>{value}</strong>" in page for value in ("default", "2020-01-02 03:04"))
    assert org.compliance.listed("bulk")[0]["criteria"]["attributes"] is None


def test_only_a_star_is_special_in_a_key(org):
    org.agent.write_all({"content": key, "key": key} for key in ("a_b.1", "axb.1", "a%b.1"))
    org.in_bulk("retire", key="a_b.*")
    org.in_bulk("retire", key="a%.1")
    assert org.agent.contents() == ["a%b.1", "axb.1"]
