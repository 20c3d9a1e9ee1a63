"""Every route, as every role, as an outsider, and with no login. An unlisted route fails."""

import re
from functools import cache
from urllib.parse import urljoin

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from tests.promises.routes import (
    API,
    BY_TOKEN,
    PAGES,
    PUBLIC,
    QUERIES,
    ROLES,
    SECRET,
    STAFF,
)
from tests.support.cast import Api, Org
from tests.support.things import Things
from tests.support.transfer import post_form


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


class Cast(Org):
    """Its keys and signed-in staff serve every test here."""

    def __init__(self):
        super().__init__()
        self.caller = cache(lambda role, only=None: self.key(role, namespaces=only and [only]))
        self._staff = cache(lambda role, **grants: self.signed_in(role, **grants))

    def visitor(self, role, only=None):
        grants = {"namespaces": (only,)} if only else {}
        return self.host.panel(**grants) if role == "owner" else self._staff(role, **grants)


class Scene(Things):
    """One of each kind of thing, with the secret in it. Nobody is to change any of it."""

    def __init__(self):
        super().__init__(Cast(), namespace="support")
        self.prepare_for("messages and evaluation cases")
        kinds = {kind for table in (API, PAGES) for *_, kind in table.values()}
        kinds = kinds - {None, "owner", "session"} | {"rulings"}
        self._made = {kind: Things.make(self, kind) for kind in sorted(kinds)}

    def make(self, kind):
        return self._made.get(kind) or super().make(kind)

    def is_kept_from(self, response):
        # A page may repeat its own address, and with it the id that was asked for.
        text = response.getvalue().decode().replace(response.request["PATH_INFO"], "")
        return not any(mark in text for mark in ("Quill", self.make("memory"), self.make("job")))

    def is_intact(self):
        return self.org.admin.history({"id": self.make("memory")}) == [(SECRET, "active")]


@pytest.fixture(scope="session")
def scene(database):
    return Scene()


@pytest.fixture(scope="session")
def outsiders(database):
    return Cast()


def setting_for(call, scene):
    """A call that may change something gets an organization of its own."""
    if call.startswith("GET"):
        return scene
    things = Things(Cast(), namespace="support")
    things.prepare_for(call)
    return things


def call_api(api, call, things):
    (method, route), (named, body) = call.split(" "), things.request(call)
    if body and "file" in body:
        return post_form(api, body)
    return api.call(method, route.format(id=named) + QUERIES.get(call, ""), body)


def call_page(browser, call, things):
    (method, route), (named, form) = call.split(" "), things.request(call, PAGES)
    return getattr(browser, method.lower())(f"/{route.format(id=named)}", form)


@pytest.mark.parametrize("call", API)
def test_api_route(call, scene, outsiders):
    allowed, _, thing = API[call]
    if thing in ("owner", "session"):  # other calls give the outsiders one of the same name
        outsiders = Cast()

    for stranger in (Api(None), Api("mh_unknown")):
        assert call_api(stranger, call, scene).status_code == 401
    for role in ROLES - allowed:
        assert call_api(scene.org.caller(role), call, scene).status_code == 403
    for role in allowed:
        for caller in (outsiders.caller(role), scene.org.caller(role, "elsewhere")):
            response = call_api(caller, call, scene)
            assert scene.is_kept_from(response)
            assert not thing or response.status_code in (403, 404)
    if thing:
        assert call_api(outsiders.caller("admin"), call, scene).status_code == 404
    assert scene.is_intact()

    for role in allowed:
        things = setting_for(call, scene)
        caller = things.org.caller(role)
        if thing == "recall":
            things.recaller = caller
        assert call_api(caller, call, things).status_code < 300


@pytest.mark.parametrize("call", PAGES)
def test_page(call, scene, outsiders):
    allowed, _, thing = PAGES[call]

    def is_turned_away(browser):
        response = call_page(browser, call, scene)
        to_login = response.status_code == 302 and response.url.startswith("/login")
        return (to_login or response.status_code == 403) and scene.is_kept_from(response)

    assert is_turned_away(Client())
    assert is_turned_away(Client(headers=scene.org.admin.headers))
    for role in (STAFF | {"owner"}) - allowed:
        assert is_turned_away(scene.org.visitor(role))
    for role in allowed:
        others = [outsiders.visitor(role), scene.org.visitor(role, "default")]
        if role == "owner":
            others.append(scene.org.host.panel(owner_id="teammate"))
        for browser in others:
            response = call_page(browser, call, scene)
            assert scene.is_kept_from(response)
            # Some pages are closed altogether to staff of only some namespaces.
            limited = {403} if role != "owner" and browser is others[1] else set()
            assert not thing or response.status_code in {404} | limited
    assert scene.is_intact()

    for role in allowed:
        things = setting_for(call, scene)
        response = call_page(things.org.visitor(role), call, things)
        assert response.status_code < 400
        assert not response.get("Location", "").startswith("/login")


@pytest.mark.parametrize("route", sorted(BY_TOKEN))
def test_a_made_up_token_opens_nothing(database, route):
    path = "/" + route.format(id="0" * 40)
    assert Client().get(path).status_code == Client().post(path).status_code == 404


@pytest.mark.parametrize("route", sorted(PUBLIC))
def test_a_public_route_reveals_nothing(scene, route):
    for response in (Client().get(f"/{route}"), Client().post(f"/{route}")):
        assert response.status_code < 500
        assert scene.is_kept_from(response)
