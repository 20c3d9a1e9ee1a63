import io

import jsonschema
import pytest
from django.core.management import call_command
from django.test import Client

from review.contradictions.find import find_contradictions
from tests.support.cast import SESSION, user


@pytest.fixture(scope="module")
def schema():
    return Client().get("/api/v1/schema").json()


def test_the_schema_is_valid_and_made_without_guesses():
    output = io.StringIO()
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=output)
    assert "/api/v1/recall" in output.getvalue()


def test_real_responses_match_it(org, schema):
    first = org.agent.write("One.", key="n", pinned=True, ttl=60)
    held = org.agent.write("Two?", key="n", confidence=0.5)
    owner, memory = {"owner_id": "u1"}, first["id"]
    org.agent.write("Three.", key="n", namespace="crm")
    find_contradictions(org.operator, 60)
    said = SESSION | {"messages": [user("My phone is 13912345678, my password is x7y8z9w0.")]}
    calls = [
        ("get", "contradictions", None, None),
        ("post", "messages", None, said | {"dry_run": True}),
        ("post", "messages", None, said | {"wait": True}),
        ("post", "messages", None, said),
        ("post", "events", None, owner | {"content": "Shipped."}),
        ("put", "state", None, SESSION | {"value": {"step": 1}}),
        ("post", "context", None, SESSION),
        ("get", "jobs", None, None),
        ("post", "memories", None, owner | {"content": "Tea."}),
        ("post", "memories/batch", None, {"items": [owner | {"content": "Gin."}, {}]}),
        ("post", "recall", None, owner | {"query": "one", "explain": memory}),
        ("get", "memories", None, None),
        ("get", "memories/{id}", memory, None),
        ("get", "memories/{id}/recalls", memory, None),
        ("get", "reviews", None, None),
        ("post", "reviews/{id}/decision", held["review_id"], {"decision": "approve"}),
        ("get", "reviews/{id}", held["review_id"], None),
        ("get", "memories/{id}/versions", memory, None),
        ("patch", "memories/{id}", memory, {"version": 1}),
        ("post", "panel-links", None, owner),
        ("get", "audit", None, None),
        ("post", "keys", None, {"role": "agent"}),
        ("get", "namespaces", None, None),
        ("post", "erasures", None, owner),
    ]
    for method, route, subject, body in calls:
        response = org.admin.call(method.upper(), route.format(id=subject), body)
        described = schema["paths"][f"/api/v1/{route}"][method]["responses"]
        status = str(response.status_code) if response.status_code < 400 else "4XX"
        shape = described[status]["content"][response["Content-Type"]]["schema"]
        jsonschema.validate(response.json(), shape | {"components": schema["components"]})
