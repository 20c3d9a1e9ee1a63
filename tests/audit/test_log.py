from urllib.parse import quote

from tests.support.cast import OWNER, days_ago


def test_a_memorys_steps_are_in_order_with_their_actors(org):
    held = org.agent.write("Has a cat.", confidence=0.5)
    org.reviewer.approve(held)
    org.host.panel().post(f"/panel/memories/{held['id']}/forget")

    entries = org.compliance.listed(f"audit?memory_id={held['id']}")[::-1]
    assert [(e["event"], e["actor"]["id"]) for e in entries] == [
        ("memory.held", org.agent.id),
        ("review.approved", org.reviewer.id),
        ("memory.created", org.reviewer.id),
        ("memory.deleted", entries[0]["owner_ref"]),
    ]


def test_each_filter_narrows(org):
    org.agent.write("One.")
    org.host.write("Two.", owner_id="u2", namespace="crm")
    created = "event=memory.created"

    for narrow in (f"owner_id={OWNER}", "namespace=crm", f"actor_id={org.host.id}"):
        assert len(org.events(f"{created}&{narrow}")) == 1
    assert len(org.events(f"{created}&since={quote(days_ago(1))}")) == 2
    assert org.events(f"until={quote(days_ago(1))}") == org.events("owner_id=nobody") == []


def test_a_limited_reader_sees_their_namespaces_alone(org):
    org.agent.write("One.")
    org.agent.write("Two.", namespace="crm")
    entries = org.key("compliance", namespaces=["crm"]).listed("audit")
    assert {entry["namespace"] for entry in entries} == {"crm"}


def test_the_screen_filters_pages_and_names_a_bad_filter(org):
    org.agent.write_all([f"Note {n}" for n in range(60)])
    browser = org.signed_in("compliance")

    first = browser.get("/audit?event=memory.created")
    second = browser.get(f"/audit?event=memory.created&before={first.context['older']}")
    assert (len(first.context["entries"]), len(second.context["entries"])) == (50, 10)
    assert browser.get("/audit?memory_id=nonsense").status_code == 400


def test_the_timeline_traces_a_memory_and_outlives_it(org):
    helper = org.key(name="Support bot")
    held = helper.write("Has a cat.", confidence=0.5, source={"text": "my cat Tom"})
    org.reviewer.approve(held, note="Seen a photo.")
    org.key(name="Sales bot").recall("cat")
    browser = org.signed_in("compliance")

    page = browser.get(f"/memories/{held['id']}").text
    for shown in ("my cat Tom", "Support bot", "Low confidence", "Seen a photo.", "Sales bot"):
        assert shown in page

    org.host.delete(held, hard=True)
    page = browser.get(f"/memories/{held['id']}").text
    assert "Erased for good" in page
    assert "Sales bot" in page
    assert "my cat Tom" not in page
