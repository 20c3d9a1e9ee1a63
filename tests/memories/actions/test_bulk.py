from importlib import import_module

import pytest

from memories.actions.bulk import bulk_changes
from memories.models import BulkChange
from tests.support.cast import OWNER, SESSION, as_admin_role, days_ago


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
    notes = ({"content": f"Note {n}.", "key": f"n{n}", "owner_id": f"u{n % 2}"} for n in range(8))
    org.agent.write_all(notes)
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


def test_a_rollback_brings_back_what_the_key_deleted_and_can_be_repeated(org):
    rogue, rule = org.key(), "Never ship without approval."
    pinned = org.host.write(rule, key="rule", memory_type="constraint", pinned=True)
    org.agent.write("Ships freely?", key="rule", confidence=0.5)
    org.host.delete(org.host.write("Likes gin.", key="drink"))
    assert rogue.status("DELETE", f"memories/{pinned['id']}?hard=true") == 202
    assert org.agent.contents() == org.reviewer.listed("reviews") == []
    selection = {"kind": "roll_back", "api_key_id": rogue.id}
    assert org.admin.ok("POST", "bulk/preview", selection)["deleted"] == 1
    assert org.in_bulk(**selection, until=days_ago(1))["total"] == 0

    done = org.in_bulk(**selection)
    assert [memory["content"] for memory in org.agent.recall("shipping")["pinned"]] == [rule]
    assert org.agent.contents() == [rule]
    assert [review["content"] for review in org.reviewer.listed("reviews")] == ["Ships freely?"]

    assert (undo(org, done)["undone"], org.agent.contents()) == (1, [])
    org.in_bulk(**selection)
    assert org.agent.contents() == [rule]


@pytest.mark.parametrize("batch", [1, 100])
def test_a_rollback_brings_back_none_of_the_keys_own_words(org, monkeypatch, batch):
    monkeypatch.setattr(bulk_changes, "BATCH", batch)
    rogue = org.key()
    org.agent.write("Bank is Acme.", key="bank")
    rogue.delete(bank := rogue.write("Bank is Evil.", key="bank"))
    rogue.delete(org.agent.write("Lives in York.", key="home"))
    rogue.write("Lives in Bath.", key="home")
    rogue.delete(rogue.write("Likes spam.", key="food"))
    rogue.delete(org.agent.write("Likes tea?", key="drink", confidence=0.5))

    done = org.in_bulk("roll_back", api_key_id=rogue.id)
    bulk_changes.resume(org.operator, seconds=60)
    assert org.agent.contents() == ["Bank is Acme.", "Lives in York."]
    assert ("Bank is Evil.", "withdrawn") in org.admin.history(bank)
    assert [review["content"] for review in org.reviewer.listed("reviews")] == ["Likes tea?"]

    undo(org, done)
    bulk_changes.resume(org.operator, seconds=60)
    assert (org.agent.contents(), org.reviewer.listed("reviews")) == (["Lives in Bath."], [])


def test_an_undo_keeps_the_name_of_whoever_started_the_change(org):
    written = org.agent.write("Likes tea.", key="drink")
    undone = undo(org, org.in_bulk("retire", key="drink"))
    assert undone["started_by"]["id"] == org.admin.id
    assert undone["undone_by"]["id"] == org.compliance.id
    assert org.admin.versions(written)[-1]["approved_by"]["id"] == org.compliance.id
    assert "Undone by" in org.signed_in("compliance").get("/bulk").text


def test_an_upgrade_gives_back_the_name_that_an_undo_had_replaced(org):
    org.agent.write("Likes tea.", key="drink")
    undone = undo(org, org.in_bulk("retire", key="drink"))
    with org.rows():
        BulkChange.objects.update(actor_id=org.compliance.id, undone_by_kind="", undone_by_id=None)
    repair = import_module("memories.migrations.0007_b_undo").Migration.operations[-1].sql[0]
    as_admin_role(f"{repair} AND work.organization_id = %s", [org.id])
    assert org.admin.listed("bulk") == [undone]


def test_an_undo_says_what_a_read_only_namespace_kept_from_it_and_can_be_finished(org):
    org.agent.write_all({"content": n, "key": "k", "namespace": n} for n in ("crm", "default"))
    operation = org.in_bulk("retire", key="k")
    org.policy("crm", mode="read_only")
    assert (undo(org, operation)["stage"], org.agent.contents()) == ("blocked", ["default"])
    refused = org.compliance.call("POST", f"bulk/{operation['id']}/undo")
    assert (refused.status_code, refused.json()["code"]) == (409, "read_only")

    org.policy("crm", mode="auto")
    finished = undo(org, operation)
    assert (finished["stage"], finished["undone"]) == ("undone", 2)
    assert org.agent.contents() == ["crm", "default"]
