from importlib import import_module

import pytest
from django.apps import apps
from django.db import connections

from memories.models import Namespace
from tests.support.cast import OWNER
from tests.support.transfer import exported, imported, sheet


def names(org):
    return sorted(namespace["name"] for namespace in org.admin.listed("namespaces"))


@pytest.fixture
def twins(org):
    """Stored as version 0.1.0 stored them, and then upgraded."""
    org.agent.write("Is on plan A.", key="plan", namespace="support")
    org.agent.write("Is on plan B.", key="plan", namespace="other")
    with org.rows():
        Namespace.objects.update(folded_name=None)
        Namespace.objects.filter(name="other").update(name="SUPPORT")
    migration = import_module("memories.migrations.0007_a_namespace_case")
    with connections["admin"].schema_editor() as editor:
        migration.fold_names(apps, editor)
    return org


@pytest.mark.parametrize("spelling", ["SUPPORT", "support", "Ｓｕｐｐｏｒｔ"])
def test_no_spelling_escapes_a_policy(org, spelling):
    org.admin.ok("POST", "namespaces", {"name": "Support", "policy": {"mode": "review_all"}})
    assert org.agent.write("Likes tea.", namespace=spelling)["reason"] == "review_all"
    assert imported(org, sheet("Likes gin.", namespace=spelling))["outcomes"] == {"held": 1}
    assert org.admin.status("POST", "namespaces", {"name": spelling}) == 409
    assert names(org) == ["Support", "default"]


def test_every_route_takes_any_spelling(org):
    org.agent.write_all({"content": "Likes tea.", "namespace": n} for n in ("Crm", "crm"))
    org.agent.write("Likes gin.", namespace="CRM", confidence=0.5)
    org.agent.post("Hello.", namespace="crm")
    limited = org.key("host", namespaces=["CRM"])

    assert names(org) == ["Crm", "default"]
    assert limited.contents("&namespace=cRM") == ["Likes tea."]
    for _with_a_cached_scope in range(2):
        assert limited.recalled("tea", namespaces=["CRM"]) == ["Likes tea."]
    assert [turn["content"] for turn in limited.context(namespace="CRM")["messages"]] == ["Hello."]
    assert len(limited.listed(f"sessions?owner_id={OWNER}&namespace=CRM")) == 1
    assert len(org.reviewer.listed("reviews?namespace=crm")) == 1
    assert "memory.created" in org.events("namespace=CRM")
    assert org.admin.ok("GET", "namespaces/CRM")["name"] == "Crm"
    limited.ok("POST", "panel-links", {"owner_id": OWNER, "namespaces": ["crm"]})
    assert org.in_bulk("retire", namespace="CRM")["changed"] == 1


def test_twins_keep_their_own_memories_and_grants(twins):
    for spelling, plan in (("support", "A"), ("SUPPORT", "B"), ("Support", "A")):
        assert twins.agent.contents(f"&namespace={spelling}") == [f"Is on plan {plan}."]
        assert twins.agent.recalled("plan", namespaces=[spelling]) == [f"Is on plan {plan}."]
    write = {"owner_id": OWNER, "content": "Likes tea.", "namespace": "SUPPORT"}
    assert twins.key(namespaces=["support"]).status("POST", "memories", write) == 404


def test_the_copy_of_an_export_keeps_twins_apart(twins, outsider):
    assert imported(outsider, exported(twins))["outcomes"] == {"restored": 2}
    assert outsider.agent.contents("&namespace=SUPPORT") == ["Is on plan B."]
    assert outsider.agent.contents("&namespace=Support") == ["Is on plan A."]
