"""Ways in for browser tests."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from memories.actions.accounts.members import set_password
from tests.support.cast import OWNER

PASSWORD = "correct horse battery"
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


def sign_in(visit, org, role, **options):
    member = org.member(role)
    set_password(member, PASSWORD)
    page = visit("/", **options)
    page.locator("[name=username]").fill(member.email)
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator(".side")).to_be_visible()
    page.wait_for_load_state()
    return page, member


def open_panel(visit, org, web, **options):
    link = web.post(org.host.secret, "panel-links", {"owner_id": OWNER}).json()["url"]
    page = visit(link, **options)
    page.locator(".button--primary").click()
    expect(page.locator(".panel")).to_be_visible()
    page.wait_for_load_state()
    return page


def check_accessibility(page):
    found = Axe().run(page).response["violations"]
    grave = [v for v in found if v["impact"] in ("serious", "critical")]
    assert [(v["id"], [node["html"] for node in v["nodes"]][:3]) for v in grave] == []
