"""Every route, as every role, as an outsider, and with no login. An unlisted route fails."""

import re
from urllib.parse import urlencode

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from memories.models import Job, Owner, Session, Version
from review.models import Contradiction
from tests.support.cast import OWNER, SESSION, Api, Org, user

WRITERS = {"agent", "host", "admin"}
REVIEWERS = {"reviewer", "admin"}
AUDITORS = {"compliance", "admin"}
ROLES = WRITERS | REVIEWERS | AUDITORS
STAFF = REVIEWERS | AUDITORS
ADMIN = {"admin"}
SECRET = "Has a cat called Quill."
WRITE = {"owner_id": OWNER, "content": "Likes tea."}
RETIRE = {"kind": "retire", "contains": "cat"}

# Method and route: who may, the body, and which of a scene's things `{id}` is.
API = {
    "POST recall": (WRITERS, {"owner_id": OWNER, "query": "cat"}, None),
    "POST recall/{id}/feedback": (WRITERS, {"memory_id": "{memory}", "helpful": True}, "recall"),
    "GET memories": (ROLES, None, None),
    "POST memories": (WRITERS, WRITE, None),
    "POST memories/batch": (WRITERS, {"items": [WRITE]}, None),
    "GET memories/{id}": (ROLES, None, "memory"),
    "PATCH memories/{id}": (WRITERS, {"version": 1, "content": "Two."}, "memory"),
    "DELETE memories/{id}": (WRITERS | AUDITORS, None, "memory"),
    "GET memories/{id}/versions": (ROLES, None, "memory"),
    "GET memories/{id}/recalls": (AUDITORS, None, "memory"),
    "POST memories/{id}/revert": (WRITERS, {"to_version": 1}, "memory"),
    "POST memories/{id}/restore": (WRITERS | REVIEWERS, None, "deleted"),
    "POST events": (WRITERS, WRITE, None),
    "POST messages": (WRITERS, SESSION | {"messages": [user("hi")], "wait": True}, None),
    "GET messages": (ROLES, None, "session"),
    "DELETE messages": (WRITERS | AUDITORS, None, "session"),
    "POST context": (WRITERS, SESSION | {"namespace": "support"}, None),
    "GET state": (WRITERS, None, None),
    "PUT state": (WRITERS, SESSION | {"value": {}}, None),
    "GET jobs": (WRITERS, None, None),
    "GET jobs/{id}": (WRITERS, None, "job"),
    "POST jobs/{id}/retry": (WRITERS, None, "job"),
    "GET usage": (ADMIN, None, None),
    "GET contradictions": (REVIEWERS, None, None),
    "POST contradictions/{id}/decision": (REVIEWERS, {"decision": "keep_both"}, "pair"),
    "GET reviews": (REVIEWERS, None, None),
    "GET reviews/{id}": (REVIEWERS, None, "review"),
    "POST reviews/{id}/decision": (REVIEWERS, {"decision": "approve"}, "review"),
    "POST reviews/{id}/reopen": (REVIEWERS, None, "rejected"),
    "POST reviews/{id}/undo": (REVIEWERS, None, "rejected"),
    "POST reviews/{id}/claim": (REVIEWERS, None, "review"),
    "DELETE reviews/{id}/claim": (REVIEWERS, None, "review"),
    "GET reviews/count": (REVIEWERS, None, None),
    "POST reviews/decisions": (REVIEWERS, {"items": "{rulings}"}, None),
    "POST memories/{id}/confirm": (WRITERS, None, "memory"),
    "GET sessions": (ROLES, None, None),
    "POST owners/search": (AUDITORS, {"text": OWNER}, None),
    "POST owners/pause": (AUDITORS | {"host"}, {"owner_id": OWNER}, None),
    "POST bulk/preview": (AUDITORS, RETIRE, None),
    "POST bulk": (AUDITORS, RETIRE | {"previewed_at": "2020-01-01"}, None),
    "GET bulk": (AUDITORS, None, None),
    "GET bulk/{id}": (AUDITORS, None, "operation"),
    "POST bulk/{id}/undo": (AUDITORS, None, "operation"),
    "GET audit/export.{id}": (AUDITORS, None, None),
    "POST panel-links": ({"host", "admin"}, {"owner_id": OWNER}, None),
    "POST erasures": (AUDITORS, {"owner_id": OWNER}, "owner"),
    "POST access-requests": (AUDITORS, {"owner_id": OWNER}, "owner"),
    "GET audit": (AUDITORS, None, None),
    "GET embeddings": (ADMIN, None, None),
    "GET keys": (ADMIN, None, None),
    "POST keys": (ADMIN, {"role": "agent"}, None),
    "DELETE keys/{id}": (ADMIN, None, "key"),
    "GET namespaces": (ROLES, None, None),
    "POST namespaces": (ADMIN, {"name": "new"}, None),
    "PATCH namespaces/{id}": (ADMIN, {"policy": {}}, "namespace"),
}
PAGES = {
    "GET ": (STAFF, None, None),
    "GET reviews": (REVIEWERS, None, None),
    "GET reviews/{id}": (REVIEWERS, None, "review"),
    "POST reviews/{id}/decision": (REVIEWERS, {"decision": "approve"}, "review"),
    "POST reviews/{id}/reopen": (REVIEWERS, {}, "rejected"),
    "GET contradictions": (REVIEWERS, None, None),
    "GET contradictions/{id}": (REVIEWERS, None, "pair"),
    "POST contradictions/{id}/decision": (REVIEWERS, {"decision": "keep_both"}, "pair"),
    "GET audit": (AUDITORS, None, None),
    "GET memories/{id}": (AUDITORS, None, "memory"),
    "POST reviews/{id}/undo": (REVIEWERS, {}, "rejected"),
    "GET reviews/count": (REVIEWERS, None, None),
    "POST reviews/decisions": (REVIEWERS, {"decision": "reject", "chosen": "{review}"}, None),
    "GET audit/export.{id}": (AUDITORS, None, None),
    "GET owners": (AUDITORS, None, None),
    "GET owners/{id}": (AUDITORS, None, "owner_ref"),
    "POST owners/{id}/export": (AUDITORS, {}, "owner_ref"),
    "POST owners/{id}/erase": (AUDITORS, {"sure": "on"}, "owner_ref"),
    "GET conversations/{id}": (AUDITORS, None, "conversation"),
    "GET bulk": (AUDITORS, None, None),
    "POST bulk/{id}/undo": (AUDITORS, {}, "operation"),
    "POST panel/add": ({"owner"}, {"content": "Likes tea."}, None),
    "POST panel/forget": ({"owner"}, {"chosen": "{memory}"}, None),
    "POST panel/memories/{id}/confirm": ({"owner"}, {}, "memory"),
    "POST panel/memories/{id}/dispute": ({"owner"}, {}, "memory"),
    "GET panel/questions": ({"owner"}, None, None),
    "POST panel/questions/{id}": ({"owner"}, {"answer": "yes"}, "review"),
    "GET panel/conversations": ({"owner"}, None, None),
    "GET panel/conversations/{id}": ({"owner"}, None, "conversation"),
    "POST panel/conversations/{id}/delete": ({"owner"}, {}, "conversation"),
    "GET panel/data": ({"owner"}, None, None),
    "POST panel/data/pause": ({"owner"}, {}, None),
    "POST panel/data/download": ({"owner"}, {}, None),
    "POST panel/data/erase": ({"owner"}, {"sure": "on"}, None),
    "GET panel": ({"owner"}, None, None),
    "GET panel/forgotten": ({"owner"}, None, None),
    "GET panel/memories/{id}": ({"owner"}, None, "memory"),
    "GET panel/memories/{id}/correct": ({"owner"}, None, "memory"),
    "POST panel/memories/{id}/correct": ({"owner"}, {"version": 1, "content": "Two."}, "memory"),
    "POST panel/memories/{id}/forget": ({"owner"}, {}, "memory"),
    "POST panel/memories/{id}/undo": ({"owner"}, {}, "deleted"),
    "POST panel/memories/{id}/erase": ({"owner"}, {}, "memory"),
}
IN_SUPPORT = SESSION | {"namespace": "support"}
QUERIES = dict.fromkeys(("GET memories", "GET jobs", "GET sessions"), f"?owner_id={OWNER}")
QUERIES |= dict.fromkeys(
    ("GET messages", "DELETE messages", "GET state"), f"?{urlencode(IN_SUPPORT)}"
)
PUBLIC = {"api/v1/schema", "api/docs", "healthz", "language", "login", "logout", "panel/leave"}
BY_TOKEN = {"setup/{id}", "password/{id}", "panel/enter/{id}"}


def routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        route = prefix + re.sub(r"<\w+:\w+>|\(\?P.*\)", "{id}", str(entry.pattern)).strip("^$")
        route = route.replace("\\", "")
        if isinstance(entry, URLResolver):
            yield from routes(entry, route)
        else:
            yield route, entry.callback


def test_no_route_is_unknown():
    known = {f"api/v1/{call.split(' ')[1]}" for call in API} | {c.split(" ")[1] for c in PAGES}
    assert {route for route, _ in routes(get_resolver())} == known | PUBLIC | BY_TOKEN

    offered = {
        f"{method.upper()} {route.removeprefix('api/v1/')}"
        for route, view in routes(get_resolver())
        if route.startswith("api/v1/") and route not in PUBLIC
        for method in ("get", "post", "put", "patch", "delete")
        if hasattr(view.cls, method)
    }
    assert offered == set(API)


def scene(call):
    """An organization with the secret in each kind of thing that the route might show."""
    org = Org()
    agent = org.key()
    memory, _, deleted, held, rejected = agent.write_all(
        {"content": SECRET, "key": f"pet{n}", "confidence": sure, "namespace": "support"}
        for n, sure in enumerate([1, 1, 1, 0.5, 0.5])
    )
    agent.delete(deleted)
    org.reviewer.decide(rejected, "reject")
    things = {"memory": memory["id"], "deleted": deleted["id"], "key": agent.id}
    things |= {"review": held["review_id"], "rejected": rejected["review_id"]}
    things["rulings"] = [{"id": held["review_id"], "decision": "reject"}]
    with org.rows():
        things["owner_ref"] = Owner.objects.get().id
    if "bulk" in call:
        things["operation"] = org.admin.ok("POST", "bulk", API["POST bulk"][1])["id"]
    if re.search("messages|context|state|jobs|sessions|conversations|download", call):
        things["job"] = agent.post(SECRET, namespace="support")["job"]["id"]
        agent.ok("PUT", "state", IN_SUPPORT | {"value": {"note": SECRET}})
        with org.rows():
            Job.objects.update(status="failed")
            things["conversation"] = Session.objects.get().id
    if "contradictions" in call:
        with org.rows():
            older, newer = Version.objects.filter(status="active")
            pair = {"older": older, "newer": newer, "found_at": newer.recorded_at}
            things["pair"] = Contradiction.objects.create(organization_id=org.id, **pair).id
    return org, things | {"namespace": "support", "recall": agent.recall("cat")["recall_id"]}


def request_for(call, table, things):
    """A value such as "{memory}" in a body stands for that thing of the scene."""
    method, route = call.split(" ")
    _, body, thing = table[call]
    named = {f"{{{name}}}": value for name, value in things.items()}
    body = body and {name: named.get(str(value), value) for name, value in body.items()}
    return method, route.format(id=things.get(thing, "csv")), body


def call_api(api, call, things):
    method, path, body = request_for(call, API, things)
    return api.call(method, path + QUERIES.get(call, ""), body)


def call_page(browser, call, things):
    method, path, form = request_for(call, PAGES, things)
    return getattr(browser, method.lower())(f"/{path}", form)


def reveals_nothing(response, things):
    # A page may repeat its own address, and with it the id that was asked for.
    text = response.getvalue().decode().replace(response.request["PATH_INFO"], "")
    return not any(mark in text for mark in ("Quill", things["memory"], things.get("job", "Quill")))


@pytest.mark.parametrize("call", API)
def test_api_route(call, outsider):
    allowed, _, thing = API[call]
    org, things = scene(call)

    for stranger in (Api(None), Api("mh_unknown")):
        assert call_api(stranger, call, things).status_code == 401
    for role in ROLES - allowed:
        assert call_api(org.key(role), call, things).status_code == 403
    for role in allowed:
        for caller in (outsider.key(role), org.key(role, namespaces=["elsewhere"])):
            response = call_api(caller, call, things)
            assert reveals_nothing(response, things)
            assert not thing or response.status_code in (403, 404)
    if thing:
        assert call_api(outsider.admin, call, things).status_code == 404

    for role in allowed:
        org, things = scene(call)
        caller = org.key(role)
        if thing == "recall":
            things["recall"] = caller.recall("cat")["recall_id"]
        assert call_api(caller, call, things).status_code < 300


@pytest.mark.parametrize("call", PAGES)
def test_page(call, outsider):
    allowed, _, thing = PAGES[call]
    org, things = scene(call)

    def visitor(where, role, **grants):
        return where.host.panel(**grants) if role == "owner" else where.signed_in(role, **grants)

    def is_turned_away(browser):
        response = call_page(browser, call, things)
        to_login = response.status_code == 302 and response.url.startswith("/login")
        return (to_login or response.status_code == 403) and reveals_nothing(response, things)

    assert is_turned_away(Client())
    assert is_turned_away(Client(headers=org.admin.headers))
    for role in (STAFF | {"owner"}) - allowed:
        assert is_turned_away(visitor(org, role))
    for role in allowed:
        others = [visitor(outsider, role), visitor(org, role, namespaces=["default"])]
        if role == "owner":
            others.append(org.host.panel(owner_id="teammate"))
        for browser in others:
            response = call_page(browser, call, things)
            assert reveals_nothing(response, things)
            assert not thing or response.status_code in (403, 404)

    for role in allowed:
        org, things = scene(call)
        response = call_page(visitor(org, role), call, things)
        assert response.status_code < 400
        assert not response.get("Location", "").startswith("/login")


@pytest.mark.parametrize("route", sorted(BY_TOKEN))
def test_a_made_up_token_opens_nothing(database, route):
    path = "/" + route.format(id="0" * 40)
    assert Client().get(path).status_code == Client().post(path).status_code == 404


@pytest.mark.parametrize("route", sorted(PUBLIC))
def test_a_public_route_reveals_nothing(database, route):
    _, things = scene(route)
    for response in (Client().get(f"/{route}"), Client().post(f"/{route}")):
        assert response.status_code < 500
        assert reveals_nothing(response, things)
