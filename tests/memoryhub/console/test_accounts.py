from django.test import Client

from memories.actions.members import issue_password_link, remove_member

PASSWORD = "correct horse battery"


def test_a_member_chooses_a_password_once_and_signs_in(org):
    member = org.member("compliance")
    link = f"/password/{issue_password_link(org.operator, member.email)}"

    assert Client().post("/login", {"username": member.email, "password": "!"}).status_code == 200
    assert Client().post(link, {"password": "password"}).status_code == 400
    assert Client().post(link, {"password": PASSWORD}).status_code == 302
    assert Client().post(link, {"password": "another long one"}).status_code == 404

    credentials = {"username": member.email.upper(), "password": PASSWORD}
    assert Client().post("/login", credentials, follow=True).request["PATH_INFO"] == "/audit"


def test_a_password_link_cannot_create_an_organization(org):
    token = issue_password_link(org.operator, org.member("reviewer").email)
    form = {"organization": "Mine", "email": "me@example.com", "password": PASSWORD}
    assert Client().post(f"/setup/{token}", form).status_code == 404


def test_a_removed_member_is_signed_out(org):
    member, browser = org.member("reviewer"), Client()
    browser.force_login(member)
    assert browser.get("/reviews").status_code == 200
    remove_member(org.operator, member.email)
    assert browser.get("/reviews").status_code == 302
