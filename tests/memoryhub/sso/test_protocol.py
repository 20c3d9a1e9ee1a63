"""The exchange with the provider, when it goes well and when it does not."""

import logging
from threading import Semaphore

import jwt
import pytest
from django.test import Client

from memoryhub.monitoring.logs import DiscreetFormatter
from tests.support.cast import tables_holding
from tests.support.identity_provider import DISCOVERY
from tests.support.processes import free_port


def with_id_token(**changed):
    def fault(tokens):
        claims = jwt.decode(tokens["id_token"], options={"verify_signature": False})
        return tokens | {"id_token": jwt.encode(claims | changed, "k" * 32)}

    return "/token", fault


def our_log(caplog):
    """All but the lines of the tests' own HTTP client."""
    ours = [record for record in caplog.records if record.name != "httpx"]
    return "\n".join(map(DiscreetFormatter().format, ours))


def test_it_leads_to_the_wanted_page_and_keeps_no_token(provider, caplog):
    caplog.set_level(logging.INFO)
    person, tokens = provider.person("it"), {}
    provider.faults["/token"] = lambda given: tokens.update(given) or given
    assert person.sign_on(next="/audit").url == "/audit"
    assert tables_holding(tokens["access_token"]) == set()
    assert dict(person.browser.session)["socialaccount_states"] == {}
    assert our_log(caplog) == ""
    assert person.sign_on(next="//elsewhere.example").url == "/"


def test_the_way_back_works_once_and_only_in_the_browser_that_left(provider):
    person = provider.person("it")
    back = person.authorize()
    assert Client().get(back).status_code == 400
    assert person.browser.get(back).status_code == 302
    assert person.browser.get(back).status_code == 400
    for query in ("", "?code=x", "?state=%00&code=%00"):
        assert Client().get(f"/sign-on/callback{query}").status_code == 400
    assert Client(enforce_csrf_checks=True).post("/sign-on").status_code == 403


def test_cancelling_at_the_provider(provider):
    response = provider.person("it").sign_on(error="access_denied")
    assert (response.status_code, b"cancelled" in response.content) == (403, True)


@pytest.mark.parametrize("path", ["/token", "/userinfo"])
def test_the_claims_may_be_in_either_answer(provider, path):
    provider.faults[path] = {
        "/token": with_id_token(groups=None, email=None)[1],
        "/userinfo": lambda info: {"sub": info["sub"]},
    }[path]
    assert provider.person("it").sign_on().status_code == 302


FAULTS = {
    "another audience": (*with_id_token(aud="other"), 502),
    "another issuer": (*with_id_token(iss="https://other.example"), 502),
    "expired": (*with_id_token(exp=1), 502),
    "another nonce": (*with_id_token(nonce="other"), 502),
    "a NUL in the subject": (*with_id_token(sub="\0"), 502),
    "no ID token": ("/token", lambda tokens: {"access_token": "x"}, 502),
    "secret refused": ("/token", lambda tokens: 401, 502),
    "somebody else": ("/userinfo", lambda info: info | {"sub": "other"}, 502),
    "a list": ("/userinfo", lambda info: [info], 502),
    "failing": ("/userinfo", lambda info: 500, 503),
    "a web page": (DISCOVERY, lambda config: "<html>", 503),
    "not the issuer": (DISCOVERY, lambda config: config | {"issuer": "other"}, 502),
    "not a web address": (DISCOVERY, lambda c: c | {"authorization_endpoint": "data:,"}, 502),
}


def test_a_faulty_answer_lets_nobody_in_and_is_not_logged(org, provider, caplog):
    person = provider.person("it")
    for name, (path, fault, status) in FAULTS.items():
        back = person.authorize()
        provider.faults[path] = fault
        response = person.browser.get(back)
        provider.faults.clear()
        assert response.status_code == status, name
        assert b"Your identity provider" in response.content
    assert org.admin.listed("members") == []
    log = our_log(caplog)
    assert log.count("The identity provider") == len(FAULTS)
    assert not [s for s in (person.subject, person.claims["email"], "eyJ", "code=") if s in log]


def test_a_provider_that_is_down_gets_a_clear_page(provider, configure):
    configure(ISSUER=f"http://127.0.0.1:{free_port()}")
    response = Client().post("/sign-on")
    assert (response.status_code, b"is not answering" in response.content) == (503, True)
    assert Client().get("/login").status_code == 200


def test_only_some_threads_wait_for_the_provider(provider, monkeypatch):
    monkeypatch.setattr("memoryhub.sso.protocol._callers", Semaphore(0))
    monkeypatch.setattr("memoryhub.sso.protocol.QUEUE_SECONDS", 0)
    assert Client().post("/sign-on").status_code == 503


@pytest.mark.usefixtures("database")
def test_without_a_provider_there_is_no_sign_on():
    assert Client().post("/sign-on").status_code == 404
    assert Client().get("/sign-on/callback").status_code == 404
    assert b"sign-on" not in Client().get("/login").content
