from django.test import Client

from memories.actions.accounts.members import issue_password_link, remove_member, set_password

PASSWORD = "correct horse battery"


def test_a_member_chooses_a_password_once_and_signs_in(org):
    member = org.member("compliance")
    link = f"/password/{issue_password_link(org.operator, member.email)}"

    assert Client().post("/login", {"username": member.email, "password": "!"}).status_code == 400
    assert Client().post(link, {"password": "password"}).status_code == 400
    assert Client().post(link, {"password": PASSWORD}).status_code == 302
    assert Client().post(link, {"password": "another long one"}).status_code == 404

    credentials = {"username": member.email.upper(), "password": PASSWORD}
    assert Client().post("/login", credentials, follow=True).context["request"].user == member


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


def test_changing_a_password_takes_the_old_one_and_ends_other_sessions_and_links(org):
    member, here, elsewhere = org.member("reviewer"), Client(), Client()
    set_password(member, PASSWORD)
    link = f"/password/{issue_password_link(org.operator, member.email)}"
    for browser in (here, elsewhere):
        browser.force_login(member)

    wrong = here.post("/account", {"current": "a guess", "password": "another long one"})
    assert (wrong.status_code, list(wrong.context["form"].errors)) == (400, ["current"])
    assert here.post("/account", {"current": PASSWORD, "password": "1234"}).status_code == 400
    assert elsewhere.get("/account").status_code == 200

    assert here.post("/account", {"current": PASSWORD, "password": "another long one"}).url
    assert here.get("/account").status_code == 200
    assert elsewhere.get("/account").status_code == 302
    assert Client().get(link).status_code == 404


def test_wrong_current_passwords_are_limited(org):
    browser = org.signed_in("reviewer")
    form = {"current": "a guess", "password": "another long one"}
    assert [browser.post("/account", form).status_code for _ in range(6)] == [400] * 5 + [429]
