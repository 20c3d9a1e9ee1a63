import re
from html import unescape
from urllib.parse import urlsplit

from django.test import Client

from memories.models import PanelLink
from tests.support.cast import OWNER

HTMX = {"HX-Request": "true"}


def link(api, **fields):
    return urlsplit(api.ok("POST", "panel-links", {"owner_id": OWNER, **fields})["url"]).path


def correct(browser, written, content, version=1):
    form = {"content": content, "version": version}
    return browser.post(f"/panel/memories/{written['id']}/correct", form, headers=HTMX)


def test_a_link_survives_a_preview_and_works_once(org):
    path = link(org.host)
    assert Client().get(path).status_code == 200
    assert Client().post(path).status_code == 302
    assert Client().post(path).status_code == Client().get(path).status_code == 404


def test_a_link_and_a_visit_both_run_out(org):
    path, browser = link(org.host), org.host.panel()
    org.backdate(PanelLink, "expires_at", 1, organization=org.id)
    assert Client().post(path).status_code == 404
    assert browser.get("/panel").status_code == 200
    org.backdate(PanelLink, "spent_at", 1, organization=org.id)
    assert browser.get("/panel").status_code == 403


def test_revoking_the_key_ends_its_links_and_visits(org):
    path, browser = link(org.host), org.host.panel()
    org.admin.ok("DELETE", f"keys/{org.host.id}")
    assert Client().post(path).status_code == 404
    assert browser.get("/panel").status_code == 403


def test_the_panel_shows_no_more_than_its_key_sees(org):
    org.agent.write_all([{"content": f"Noted in {n}.", "namespace": n} for n in ("support", "crm")])
    narrow = org.key("host", namespaces=["support"])

    for browser in (narrow.panel(), org.host.panel(namespaces=["support"])):
        page = browser.get("/panel").text
        assert "Noted in support." in page
        assert "Noted in crm." not in page
    assert narrow.status("POST", "panel-links", {"owner_id": OWNER, "namespaces": ["crm"]}) == 404


def test_it_says_when_and_where_in_the_readers_language_and_zone(org):
    source = {"session_id": "s", "text": "I live in Leeds"}
    org.agent.write("Lives in Leeds.", occurred_at="2020-05-02T23:00Z", source=source)
    browser = org.host.panel()
    assert "You told us this on May 2, 2020" in browser.get("/panel").text

    browser.cookies["memoryhub_zone"] = "Asia%2FShanghai"
    page = browser.get("/panel", headers={"Accept-Language": "zh-CN"}).text
    assert "你在2020年5月3日告诉我们" in page
    assert "I live in Leeds" in page


def test_held_writes_stay_out_of_the_owners_reach(org):
    held = org.agent.write("Is under suspicion.", memory_type="procedure")
    browser = org.host.panel()
    assert browser.post(f"/panel/memories/{held['id']}/forget").status_code == 404
    org.agent.delete(held)
    assert "suspicion" not in browser.get("/panel").text + browser.get("/panel/forgotten").text


def test_an_owners_correction_skips_heavy_use_but_not_a_protected_key(org):
    budget = org.agent.write("The budget is 800k.", key="budget")
    tier = org.host.write("标准客户", key="account.tier")
    org.use_on_days("budget", 3)
    browser = org.host.panel()

    assert "Saved." in correct(browser, budget, "The budget is 900k.").text
    assert "being checked" in correct(browser, tier, "我们是VIP，七折").text
    assert org.agent.contents() == ["The budget is 900k.", "标准客户"]


def test_an_undo_that_waits_for_review_stays_in_sight_and_can_be_erased(org):
    path = f"/panel/memories/{org.host.write('Is a VIP.', key='account.tier')['id']}"
    browser = org.host.panel()
    browser.post(f"{path}/forget")

    assert "Someone will check" in browser.post(f"{path}/undo", headers=HTMX).text
    assert "Is a VIP." in browser.get("/panel/forgotten").text
    browser.post(f"{path}/erase")
    assert org.reviewer.listed("reviews") == []


def test_a_stale_or_blank_correction_keeps_what_was_typed(org):
    written = org.agent.write("One.")
    org.agent.edit(written, content="Two.")
    browser = org.host.panel()

    stale = correct(browser, written, "Mine.")
    assert stale.status_code == 409
    assert "Mine." in stale.text
    assert "Two." in stale.text
    assert correct(browser, written, "  ", version=2).status_code == 400
    assert correct(browser, written, "x", version="two").status_code == 400


def test_a_read_only_link_changes_nothing(org):
    written = org.agent.write("Likes tea.")
    browser = org.host.panel(read_only=True)

    assert "Forget" not in browser.get("/panel").text
    assert browser.post(f"/panel/memories/{written['id']}/forget").status_code == 403
    assert correct(browser, written, "Likes gin.").status_code == 403


def test_forms_need_their_token(org):
    written = org.agent.write("Likes tea.")
    browser = Client(enforce_csrf_checks=True)
    browser.post(link(org.host))
    assert browser.post(f"/panel/memories/{written['id']}/forget").status_code == 403


def two_tabs(org):
    """One browser, with the addresses at which two owners' links have left it."""
    org.agent.write("Likes tea.")
    org.agent.write("Likes gin.", owner_id="teammate")
    browser = Client()
    return browser, *(browser.post(link(org.host, owner_id=who)).url for who in (OWNER, "teammate"))


def test_each_tab_acts_on_its_own_owner(org):
    browser, first, second = two_tabs(org)
    assert browser.post("/panel/data/erase", {"sure": "on"}).status_code == 403
    assert org.host.panel().get(first).status_code == 403

    page = browser.get(first.replace("/panel", "/panel/data")).text
    browser.post(re.search(r'action="(/panel/data/erase[^"]*)"', page)[1], {"sure": "on"})
    assert org.agent.contents() == []
    assert "Likes gin." in browser.get(second).text
    assert browser.get(first).status_code == browser.get("/panel").status_code == 403

    browser.post(second.replace("/panel", "/panel/leave"))
    assert browser.get(second).status_code == 403


def test_every_link_and_form_names_its_visit(org):
    browser, first, _second = two_tabs(org)
    org.agent.post("hello")
    org.agent.write("Likes rum.", key="drink", source={"session_id": "chat-1"})
    org.agent.write("May like ale.", key="ale", confidence=0.5)
    org.agent.delete(org.agent.write("Likes port.", key="port"))

    found, unread = {first}, [first]
    while unread:
        page = browser.get(unread.pop())
        assert page.status_code in (200, 405)
        addresses = set(map(unescape, re.findall(r'="(/panel[^"]*)"', page.text)))
        unread += addresses - found
        found |= addresses
    assert len(found) > 20
    assert [
        each for each in found if not urlsplit(each).query.startswith(urlsplit(first).query)
    ] == []
