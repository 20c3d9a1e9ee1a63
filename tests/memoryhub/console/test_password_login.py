import itertools
from datetime import timedelta
from functools import partial

import pytest
from django.test import Client, override_settings
from django.utils import timezone

from memories.actions.accounts import attempts
from memories.actions.accounts.members import add_member, set_password
from memories.inputs import NewMember
from memories.models import Attempts
from tests.support.cast import tables_holding
from tests.support.parallel import at_once

PASSWORD = "correct horse battery"
places = (f"2001:db8:{n:x}::1" for n in itertools.count(1))


def stranger():
    return Client(REMOTE_ADDR=next(places))


def attempt(browser, email, password="wrong", **fields):
    return browser.post("/login", {"username": email, "password": password, **fields})


def joined(org, email=None, password=PASSWORD):
    new = NewMember(role="reviewer", email=email or f"{org.name}@example.com")
    member = add_member(org.operator, new)
    set_password(member, password)
    return member


def let_time_pass():
    Attempts.objects.update(resets_at=timezone.now() - timedelta(seconds=1))


def test_five_wrong_passwords_pause_that_client_alone_and_not_for_long(org):
    member, browser = joined(org), stranger()
    assert [attempt(browser, member.email).status_code for _ in range(5)] == [400] * 5

    for _ in range(25):  # refused attempts use up nothing more
        refused = attempt(browser, member.email.upper(), PASSWORD)
    assert (refused.status_code, int(refused["Retry-After"]) <= 900) == (429, True)
    assert "Too many attempts" in refused.text
    assert org.events(f"actor_id={member.id}")[1:] == (
        ["member.sign_in_failed"] * 5 + ["member.locked_out"]
    )
    assert attempt(stranger(), member.email, PASSWORD).status_code == 302
    let_time_pass()
    assert attempt(browser, member.email, PASSWORD).status_code == 302


def test_many_clients_pause_an_account_but_not_in_its_own_browser(org):
    member, own = joined(org), stranger()
    attempt(own, member.email, PASSWORD)
    own.post("/logout")
    assert {attempt(stranger(), member.email).status_code for _ in range(20)} == {400}

    assert attempt(stranger(), member.email, PASSWORD).status_code == 429
    assert attempt(own, member.email, PASSWORD).status_code == 302
    assert [attempt(own, member.email).status_code for _ in range(6)] == [400] * 5 + [429]


def test_an_unknown_address_is_limited_alike_and_nothing_typed_is_kept(org):
    place, email = next(places), f"nobody-{org.name}@example.com"
    browser = Client(REMOTE_ADDR=place)
    assert [attempt(browser, email).status_code for _ in range(6)] == [400] * 5 + [429]
    assert not tables_holding(email) | tables_holding(place.removesuffix("::1"))

    let_time_pass()
    attempts.forget_old()
    assert not Attempts.objects.exists()


def test_one_client_is_limited_across_addresses_whatever_it_says_it_forwards(org):
    network = next(places).removesuffix("1")
    statuses = [
        attempt(
            Client(REMOTE_ADDR=f"{network}{n}", headers={"X-Forwarded-For": f"192.0.2.{n}"}),
            f"{n}-{org.name}@example.com",
        ).status_code
        for n in range(1, 32)
    ]
    assert statuses == [400] * 30 + [429]


@override_settings(PROXIES=1)
def test_behind_a_proxy_the_client_is_the_address_that_it_added(org):
    def through_proxy(forwarded):
        browser = Client(headers={"X-Forwarded-For": forwarded})
        return attempt(browser, f"{org.name}@example.com").status_code

    place = next(places)
    assert [through_proxy(f"192.0.2.{n}, {place}") for n in range(6)] == [400] * 5 + [429]
    assert through_proxy(next(places)) == 400


def test_parallel_attempts_cannot_pass_the_limit(org):
    email, place = joined(org).email, next(places)
    tries = [partial(attempt, Client(REMOTE_ADDR=place), email) for _ in range(8)]
    assert sorted(r.status_code for r in at_once(*tries)) == [400] * 5 + [429] * 3


def test_signing_in_often_uses_up_nothing(org):
    member, place = joined(org), next(places)
    browsers = [Client(REMOTE_ADDR=place) for _ in range(7)]
    assert {attempt(each, member.email, PASSWORD).status_code for each in browsers} == {302}


@pytest.mark.parametrize(("wanted", "reached"), [("/account", "/account"), ("//else.test", "/")])
def test_it_leads_only_to_our_own_pages(org, wanted, reached):
    assert attempt(stranger(), joined(org).email, PASSWORD, next=wanted).url == reached


def test_an_address_has_a_separate_account_in_each_organization(org, outsider):
    ours = joined(org)
    theirs = joined(outsider, ours.email, "set by their admin")

    def account_after(password, **fields):
        browser = stranger()
        assert attempt(browser, ours.email, password, **fields).status_code == 302
        return browser.get("/account").context["request"].user

    assert account_after(PASSWORD) == ours
    assert account_after("set by their admin", account=ours.id) == theirs
    assert "member.sign_in_failed" not in org.events() + outsider.events()

    set_password(theirs, PASSWORD)
    assert outsider.name not in attempt(stranger(), ours.email).text
    assert outsider.name in attempt(stranger(), ours.email, PASSWORD).text
    assert account_after(PASSWORD, account=theirs.id) == theirs
