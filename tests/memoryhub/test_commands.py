import io
from contextlib import nullcontext
from urllib.parse import urlsplit

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from memoryhub.runtime import database
from tests.support.cast import Api


@pytest.fixture
def run(org, monkeypatch):
    monkeypatch.setattr(database, "ready", nullcontext)  # it is, and runtime/ tests that

    def command(*arguments):
        output = io.StringIO()
        call_command(*arguments, "--org", org.name.upper(), stdout=output)
        return output.getvalue()

    return command


def test_a_key_is_printed_alone_limited_and_revocable(run):
    printed = run("key", "create", "--role", "agent", "--namespace", "support", "--name", "Bot")
    api = Api(printed.removesuffix("\n"))

    assert api.write("Tea.", namespace="support")["outcome"] == "created"
    assert api.status("POST", "memories", {"owner_id": "u1", "content": "Tea."}) == 404
    listing = run("key", "list")
    assert api.secret not in listing
    run("key", "revoke", listing.split()[0])
    assert api.status("GET", "namespaces") == 401


def test_a_shared_namespace_is_granted_by_name(run):
    run("namespace", "create", "policy", "--shared")

    def seen(*grants):
        api = Api(run("key", "create", "--role", "agent", *grants).strip())
        return [namespace["name"] for namespace in api.listed("namespaces")]

    assert seen() == ["default"]
    assert seen("--namespace", "policy") == ["policy"]
    assert seen("--namespace", "policy", "--all-namespaces") == ["default", "policy"]


def test_a_policy_change_keeps_what_it_does_not_name(run):
    run("namespace", "change", "default", "--policy", '{"hold_days": 5, "weights": {"use": 0}}')
    shown = run("namespace", "change", "default", "--policy", '{"weights": {"freshness": 1}}')
    assert '"hold_days":5' in shown
    assert '"freshness":1.0,"importance":0.5,"use":0.0' in shown


def test_a_new_member_gets_a_link(run, org):
    link = run("member", "create", f"{org.name}@example.com", "--role", "reviewer")
    assert org.name in Client().get(urlsplit(link.strip()).path).text


def test_a_refusal_is_one_line(run):
    with pytest.raises(CommandError, match=r"^email: is not an email address$"):
        run("member", "create", "nobody", "--role", "admin")


def test_a_key_is_rotated_and_members_are_listed(run, org):
    old = org.agent
    new = Api(run("key", "rotate", old.id, "--overlap", "0").strip())
    assert [api.status("GET", "namespaces") for api in (old, new)] == [401, 200]
    email = org.member("reviewer").email
    assert run("member", "list").split() == ["reviewer", "invited", email]
