import pytest

from memories.models import Version
from tests.support.cast import OWNER, days_ago, tables_holding


def restore(api, written):
    return api.ok("POST", f"memories/{written['id']}/restore")


def test_a_deletion_can_be_undone_with_its_sources(org):
    written = org.agent.write("Likes tea.", source={"session_id": "s1"})
    org.agent.delete(written)
    org.agent.delete(written)

    assert org.agent.status("GET", f"memories/{written['id']}") == 404
    assert org.agent.contents() == []
    assert org.agent.contents("&status=deleted") == ["Likes tea."]

    restored = restore(org.agent, written)
    assert (restored["id"], restored["status"], restored["version"]) == (written["id"], "active", 2)
    assert org.agent.recall("tea")["results"][0]["source"]["session_id"] == "s1"
    assert org.agent.status("POST", f"memories/{written['id']}/restore") == 409


def test_undo_yields_to_a_newer_value(org):
    old = org.agent.write("By post.", key="invoices")
    org.agent.delete(old)
    org.agent.write("By email.", key="invoices")

    assert org.agent.call("POST", f"memories/{old['id']}/restore").json()["code"] == "replaced"
    org.host.delete(old, hard=True)
    with org.rows():
        assert [version.content for version in Version.objects.all()] == ["By email."]


@pytest.mark.parametrize("steps", [[False], [True], [False, True]])
def test_deleting_a_rejected_proposal_does_not_overrule_the_reviewer(org, steps):
    held = org.agent.write("Pays cash.", confidence=0.6)
    org.reviewer.decide(held, "reject")
    for hard in steps:
        org.host.delete(held, hard=hard)
    assert org.agent.write("Pays cash.")["outcome"] == "suppressed"


def test_deleting_and_restoring_does_not_release_a_hold(org):
    org.policy(mode="review_all")
    held = org.agent.write("Is owed a refund.")
    org.reviewer.decide(held, "reject")
    org.policy(mode="auto")
    org.agent.delete(held)
    assert restore(org.agent, held)["outcome"] == "held"


def test_an_agent_cannot_read_nor_a_program_undo_what_the_owner_forgot(org):
    written = org.agent.write("Likes tea.")
    org.host.panel().post(f"/panel/memories/{written['id']}/forget")

    assert org.agent.contents("&status=deleted") == []
    assert org.agent.status("GET", f"memories/{written['id']}/versions") == 404
    assert restore(org.host, written)["outcome"] == "suppressed"
    assert restore(org.reviewer, written)["outcome"] == "created"


@pytest.mark.parametrize("hard", [False, True])
def test_an_old_source_cannot_bring_back_any_version_but_a_new_one_can(org, hard):
    org.agent.write("By post.", key="invoices", occurred_at=days_ago(9))
    org.host.delete(org.agent.write("By email.", key="invoices"), hard=hard)

    for fields in ({"occurred_at": days_ago(1)}, {"source": {"origin": "imported"}}):
        for content in ("By post.", "By email."):
            assert org.agent.write(content, key="invoices", **fields)["outcome"] == "suppressed"
    assert org.agent.write("By post.", key="gifts", occurred_at=days_ago(1))["outcome"] == "created"
    assert org.agent.write("By email.", key="invoices")["outcome"] == "created"


def test_a_hard_delete_leaves_no_row_and_cannot_be_undone(org):
    marker = f"quince-{org.name}"
    held = org.agent.write(marker, key=marker, confidence=0.5, source={"text": marker})
    org.reviewer.approve(held, content=f"{marker}!?", note=marker)
    assert len(tables_holding(marker)) == 3

    org.host.delete(held, hard=True)

    assert tables_holding(marker) == set()
    assert org.agent.status("POST", f"memories/{held['id']}/restore") == 404
    assert org.events(f"memory_id={held['id']}")[-1] == "memory.erased"


def test_a_program_may_not_delete_what_it_could_not_write(org):
    [shared] = org.share("policy", "No refunds.")
    tier = org.host.write("Is blocked.", key="account.tier")
    plain = org.agent.write("Likes tea.")

    assert org.key(propose=["policy"]).status("DELETE", f"memories/{shared['id']}") == 403
    assert org.agent.status("DELETE", f"memories/{tier['id']}?hard=true") == 403
    org.policy(mode="read_only")
    assert org.agent.status("DELETE", f"memories/{plain['id']}") == 403
    assert org.compliance.status("DELETE", f"memories/{plain['id']}") == 204


def test_erasing_an_owner_leaves_their_neighbour(org):
    org.agent.write_all([f"Note {n}" for n in range(25)])
    org.agent.write_all([{"content": f"Note {n}", "owner_id": "u2"} for n in range(3)])

    receipt = org.compliance.ok("POST", "erasures", {"owner_id": OWNER})

    assert receipt["counts"]["memories"] == 25
    assert org.agent.contents() == org.agent.recalled("Note 1") == []
    assert len(org.agent.listed("memories?owner_id=u2")) == 3


def test_an_agents_hard_delete_can_be_undone_unless_the_policy_makes_it_final(org):
    written = org.host.write("Never ship without approval.", memory_type="constraint", pinned=True)
    path = f"memories/{written['id']}"
    assert org.agent.status("DELETE", f"{path}?hard=true") == 202
    assert org.agent.contents() == org.compliance.listed("erasures") == []
    assert org.reviewer.ok("POST", f"{path}/restore")["status"] == "active"

    org.policy(agent_hard_delete="at_once")
    assert org.agent.status("DELETE", f"{path}?hard=true") == 204
    assert org.admin.status("GET", path) == 404


def test_an_agent_cannot_erase_an_earlier_value_by_deleting_its_conversation(org):
    rogue = org.key()
    org.agent.post("Hello.")
    org.agent.write("Bank is Acme.", key="bank", source={"session_id": "chat-1"})
    rogue.write("Bank is Evil.", key="bank")
    rogue.ok("DELETE", f"messages?owner_id={OWNER}&session_id=chat-1&memories=true")
    org.in_bulk("roll_back", api_key_id=rogue.id)
    assert org.agent.contents() == ["Bank is Acme."]
