import pytest
from playwright.sync_api import expect

from tests.support.browsing import MARKUP, check_accessibility, open_panel, sign_in
from tests.support.cast import OWNER, user

pytestmark = pytest.mark.parametrize("locale", ["en-GB", "zh-CN"])


def test_compliance_links_a_speaker_and_sees_who_read_their_words(visit, org, judging, locale):
    org.agent.write("Likes tea.", key="drink", owner_name="Samira")
    for company, words in (("acme", f"I am allergic to {MARKUP}."), ("globex", "我们周五不发货。")):
        org.agent.post(user(words, name="Samira"), owner_id=company)
    org.key(name="Standup bot").context(owner_id="acme")
    org.key(name="Support bot").recall("tea")
    [owner] = org.admin.ok("POST", "owners/search", {"text": OWNER})["results"]
    page, _ = sign_in(visit, org, "compliance", locale=locale)

    page.goto(f"/owners/{owner['owner_ref']}")
    speakers = page.locator("form[action$='/speakers']")
    check_accessibility(page)
    speakers.get_by_role("checkbox", name=MARKUP).check()
    speakers.get_by_role("button").click()
    expect(speakers.get_by_role("checkbox")).to_have_count(1)

    page.locator("main a[href^='/disclosures']").click()
    expect(page.locator("tbody")).to_contain_text("Standup bot")
    expect(page.locator("tbody")).to_contain_text("Support bot")
    check_accessibility(page)


def test_an_owner_settles_a_contradiction(visit, org, web, judging, locale):
    earlier, later = "I live in Berlin.", "I now live in Paris."
    judging.may_replace(earlier, later)
    org.agent.say(earlier)
    org.agent.say(later)
    page = open_panel(visit, org, web, locale=locale, viewport={"width": 375, "height": 700})

    page.locator("a[href^='/panel/questions']").first.click()
    expect(page.locator(".question")).to_contain_text(earlier)
    check_accessibility(page)
    page.locator("button[value=newer]").click()
    expect(page.locator(".question")).to_have_count(0)
    assert org.agent.contents() == [later]
