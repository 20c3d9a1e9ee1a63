import pytest

from audit.actors import Actor
from memories.actions.maintenance.ageing import age_memories
from memories.actions.maintenance.retention import purge_old_records
from memories.models import Delivery, Message, Recall, Session, Version
from memories.writing import batches
from tests.support.cast import OWNER, days_ago, tables_holding


def pass_days(org, days):
    for field in ("last_stated_at", "activated_at", "changed_at"):
        org.backdate(Version, field, days)
    age_memories(Actor.system(org.id))


def test_a_recent_event_leads_an_equally_relevant_old_one(org):
    new, _old = (
        org.agent.write("Ordered oolong.", memory_type="event", occurred_at=days_ago(days))
        for days in (2, 200)
    )
    results = org.agent.recall("oolong order")["results"]
    assert results[0]["id"] == new["id"]


def test_an_unconfirmed_preference_ranks_lower_until_it_is_confirmed(org):
    liked = org.agent.write("Prefers green tea.", memory_type="preference")

    def score():
        return org.agent.recall("which tea")["results"][0]["score"]

    before = score()
    pass_days(org, 89)
    assert not org.events("event=memory.unconfirmed")
    pass_days(org, 2)
    doubted = score()
    assert doubted < before

    org.agent.ok("POST", f"memories/{liked['id']}/confirm")
    assert score() > doubted
    age_memories(Actor.system(org.id))
    assert len(org.events("event=memory.unconfirmed")) == 1


def test_only_unused_events_and_tasks_are_archived_and_nothing_is_destroyed(org, monkeypatch):
    monkeypatch.setattr(batches, "BATCH", 1)
    kinds = ("fact", "preference", "constraint", "event", "task_state")
    written = {kind: org.agent.write(f"Some {kind}.", memory_type=kind) for kind in kinds}
    org.agent.write("Pinned.", memory_type="task_state", pinned=True)
    org.agent.write("Visited Oslo.", memory_type="event")
    assert org.agent.recalled("Oslo", top_k=1) == ["Visited Oslo."]

    pass_days(org, 4000)
    purge_old_records(Actor.system(org.id))
    assert org.agent.contents("&status=archived") == ["Some event.", "Some task_state."]
    assert len(org.agent.contents()) == 5
    assert "Some event." not in org.agent.recalled("Some event.")

    org.agent.ok("POST", f"memories/{written['event']['id']}/restore")
    age_memories(Actor.system(org.id))
    assert org.agent.recalled("Some event.")[0] == "Some event."


@pytest.mark.parametrize("setting", ["fade_days", "confirm_days", "archive_days"])
def test_constraints_cannot_be_made_to_age(org, setting):
    org.agent.write("Anything.")
    policy = {"policy": {setting: {"constraint": 30}}}
    assert org.admin.status("PATCH", "namespaces/default", policy) == 400


def test_a_memory_keeps_its_quote_when_its_transcript_goes(org):
    org.agent.say("hello walrus", "Remember, I am allergic to peanuts.")
    org.backdate(Message, "stored_at", 89)
    purge_old_records(Actor.system(org.id))
    assert len(org.agent.transcript()) == 2

    org.backdate(Message, "stored_at", 2)
    org.backdate(Session, "created_at", 91)
    purge_old_records(Actor.system(org.id))
    assert org.agent.listed(f"sessions?owner_id={OWNER}") == []
    assert "allergic to peanuts" in org.agent.recall("allergy")["results"][0]["source"]["text"]


def test_a_rejected_proposal_is_purged_and_stays_rejected(org):
    said = f"Owns yacht{org.id}x."
    org.agent.write("Owns a canoe.", key="boat")
    org.reviewer.decide(org.agent.write(said, key="boat", confidence=0.5), "reject", note=said)
    org.backdate(Version, "changed_at", 91)
    purge_old_records(Actor.system(org.id))

    assert not tables_holding(said)
    again = org.agent.write(said, key="boat", occurred_at=days_ago(1))
    assert again["outcome"] == "suppressed"
    assert org.agent.contents() == ["Owns a canoe."]


def test_old_recall_logs_go_unless_their_owner_is_held(org):
    for owner in (OWNER, "held"):
        org.agent.write("Likes tea.", owner_id=owner)
        org.agent.recall("tea", owner_id=owner)
    org.compliance.ok("POST", "legal-holds", {"owner_id": "held"})
    for model in (Recall, Delivery):
        org.backdate(model, "at", 401)
    org.agent.recall("tea")
    purge_old_records(Actor.system(org.id))
    with org.rows():
        assert (Recall.objects.count(), Delivery.objects.count()) == (2, 2)


def test_an_owner_is_asked_about_what_is_old_and_can_bring_back_what_was_set_aside(org):
    liked = org.agent.write("Prefers green tea.", memory_type="preference")
    task = org.agent.write("Is booking a flight.", memory_type="task_state")
    pass_days(org, 91)
    browser = org.host.panel()

    assert "Prefers green tea." in browser.get("/panel/questions").text
    browser.post(f"/panel/memories/{liked['id']}/confirm")
    assert "Nothing to check" in browser.get("/panel/questions").text

    assert "Bring back" in browser.get("/panel/forgotten").text
    browser.post(f"/panel/memories/{task['id']}/undo")
    assert "Is booking a flight." in org.agent.contents()
