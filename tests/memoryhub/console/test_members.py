from functools import partial
from urllib.parse import urlsplit

import pytest
from django.test import Client

from memories.actions.accounts.members import set_password
from tests.support.parallel import at_once

PASSWORD = "correct horse battery"


def invite(org, **fields):
    body = {"email": f"{org.name}@example.com", "role": "reviewer", **fields}
    return org.admin.ok("POST", "members", body)


def join(invited):
    browser = Client()
    assert browser.post(urlsplit(invited["url"]).path, {"password": PASSWORD}).status_code == 302
    return browser


def test_invited_then_active_then_removed_then_invited_again(org):
    def state():
        [member] = org.admin.listed("members")
        return member["status"], member["last_login"] is not None

    first = invite(org, namespaces=["support"])
    assert state() == ("invited", False)
    browser = join(first)
    assert state() == ("active", True)
    assert org.admin.status("POST", "members", {"email": first["email"], "role": "admin"}) == 409
    org.admin.ok("DELETE", f"members/{first['id']}")
    assert state() == ("removed", True)
    assert org.admin.status("POST", f"members/{first['id']}/password-link") == 404

    again = invite(org, role="compliance")
    assert (again["id"], again["namespaces"], again["status"]) == (first["id"], [], "invited")
    assert browser.get("/account").status_code == 302
    old_password = {"username": first["email"], "password": PASSWORD}
    assert Client().post("/login", old_password).status_code == 400
    assert join(again).get("/audit").status_code == 200


def test_a_new_link_ends_the_last(org):
    first = invite(org)
    second = org.admin.ok("POST", f"members/{first['id']}/password-link")
    assert Client().get(urlsplit(first["url"]).path).status_code == 404
    assert join(second).get("/account").status_code == 200


def test_inviting_another_organizations_member_neither_tells_nor_touches(org, outsider):
    theirs = outsider.member("admin")
    set_password(theirs, "their own password")
    before = outsider.events()

    taken, fresh = invite(org, email=theirs.email), invite(org)
    differing = {name for name in taken if taken[name] != fresh[name]}
    assert differing == {"id", "email", "url", "created_at"}
    assert outsider.name not in join(taken).get("/account").text
    theirs.refresh_from_db()
    assert theirs.check_password("their own password")
    assert outsider.events()[: len(before)] == outsider.events()


def test_a_change_of_access_holds_from_the_next_page(org):
    member, browser = org.member("reviewer"), Client()
    browser.force_login(member)
    form = {"role": "compliance", "namespaces": ["default"]}
    assert org.signed_in("admin").post(f"/members/{member.id}", form).status_code == 302
    assert [browser.get(path).status_code for path in ("/reviews", "/audit")] == [403, 200]

    changed = org.admin.ok("PATCH", f"members/{member.id}", {"role": "reviewer"})
    assert (changed["all_namespaces"], changed["namespaces"]) == (False, ["default"])


@pytest.mark.parametrize(
    ("method", "body"),
    [("DELETE", None), ("PATCH", {"role": "reviewer"}), ("PATCH", {"namespaces": ["default"]})],
)
def test_the_last_full_admin_stays(org, method, body):
    last, invited = org.member("admin"), org.member("admin")
    for member in (last, org.member("admin", namespaces=["default"])):
        set_password(member, PASSWORD)

    assert org.admin.call(method, f"members/{last.id}", body).json()["code"] == "last_admin"
    set_password(invited, PASSWORD)
    assert org.admin.status(method, f"members/{last.id}", body) < 300


def test_two_admins_cannot_both_go_at_once(org):
    calls = [partial(org.admin.status, "DELETE", f"members/{org.member('admin').id}") for _ in "ab"]
    assert sorted(at_once(*calls)) == [204, 409]


@pytest.mark.parametrize("email", ["nobody", "a\n@example.com", "a" * 243 + "@example.com"])
def test_a_bad_address_is_named(org, email):
    refused = org.admin.call("POST", "members", {"email": email, "role": "reviewer"})
    assert (refused.status_code, refused.json()["errors"][0]["field"]) == (400, "email")


def test_the_form_insists_on_some_namespace(org):
    form = {"email": "new@example.com", "role": "reviewer"}
    page = org.signed_in("admin").post("/members/invite", form)
    assert (page.status_code, "Choose at least one namespace." in page.text) == (400, True)
