"""Every route, as every role, as an outsider, and with no login. An unlisted route fails."""

import re
from urllib.parse import urljoin

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from memories.models import Job, Owner, Session, Version
from review.models import Contradiction
from tests.promises.routes import (
    API,
    BY_TOKEN,
    IN_SUPPORT,
    PAGES,
    PUBLIC,
    QUERIES,
    ROLES,
    SECRET,
    STAFF,
)
from tests.support.cast import OWNER, Api, Org
from tests.support.transfer import post_form, sheet, upload, uploaded


def routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        route = prefix + re.sub(r"<\w+:\w+>|\(\?P.*\)", "{id}", str(entry.pattern)).strip("^$")
        route = route.replace("\\", "")
        if isinstance(entry, URLResolver):
            yield from routes(entry, route)
        else:
            yield route, entry.callback


def test_no_route_is_unknown():
    known = {urljoin("/api/v1/", call.split(" ")[1])[1:] for call in API}
    known |= {call.split(" ")[1] for call in PAGES}
    assert {route for route, _ in routes(get_resolver())} == known | PUBLIC | BY_TOKEN

    offered = {
        f"{method.upper()} {f'/{route}'.removeprefix('/api/v1/')}"
        for route, view in routes(get_resolver())
        if route.startswith(("api/v1/", "v1/", "v3/")) and route not in PUBLIC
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
    if "reports" in call:
        agent.ok("POST", f"memories/{memory['id']}/flag")
        things["report"] = org.reviewer.listed("reports")[0]["id"]
    if "cases" in call:
        said = {"memory_id": memory["id"], "helpful": True, "query": "cat"}
        agent.ok("POST", f"recall/{agent.recall('cat')['recall_id']}/feedback", said)
    if re.search("erasures|receipts", call):
        erased = {"memory_id": deleted["id"]}
        things["erasure"] = org.admin.ok("POST", "erasures", erased)["id"]
    if "legal-holds" in call:
        matter = {"owner_id": OWNER, "matter": SECRET}
        things["legal hold"] = org.admin.ok("POST", "legal-holds", matter)["id"]
    if "requests" in call:
        things["request"] = org.admin.ok("POST", "requests", API["POST requests"][1])["id"]
    if "webhooks" in call:
        things["webhook"] = org.admin.ok("POST", "webhooks", API["POST webhooks"][1])["id"]
        things["delivery"] = org.admin.ok("POST", f"webhooks/{things['webhook']}/test")["id"]
    if "channels" in call:
        things["channel"] = org.admin.ok("POST", "channels", API["POST channels"][1])["id"]
    if "imports" in call:
        things["import"] = upload(org, sheet(SECRET), start="undo" in call)["id"]
    if "members" in call:
        things["member"] = org.member("reviewer").id
    if "shared" in call:
        things["shared memory"] = org.share("handbook", SECRET)[0]["id"]
        things["shared namespace"] = "handbook"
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
    named["{file}"] = uploaded(sheet("Likes tea."))
    body = body and {name: named.get(str(value), value) for name, value in body.items()}
    return method, route.format(id=things.get(thing, "csv")), body


def call_api(api, call, things):
    method, path, body = request_for(call, API, things)
    if body and "file" in body:
        return post_form(api, body)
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
            # Some pages are closed altogether to staff of only some namespaces.
            limited = {403} if role != "owner" and browser is others[1] else set()
            assert not thing or response.status_code in {404} | limited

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
