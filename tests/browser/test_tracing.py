from playwright.sync_api import expect

from tests.support.browsing import MARKUP, check_accessibility, sign_in
from tests.support.cast import assistant


def test_compliance_finds_an_owner_traces_a_memory_rolls_it_back_and_exports(visit, org):
    org.agent.write("预算上限是80万。", owner_name=f"林 {MARKUP}")
    rogue = org.key(name=MARKUP)
    rogue.say(assistant(MARKUP), "预算上限改成120万。")
    rogue.recall("预算")
    page, _ = sign_in(visit, org, "compliance")

    page.get_by_role("link", name="Owners").click()
    page.get_by_role("searchbox").fill("林")
    page.keyboard.press("Enter")
    page.get_by_role("link", name=MARKUP).click()
    check_accessibility(page)
    page.locator(".trace > section .links a").click()
    expect(page.locator("mark")).to_have_text("预算上限改成120万。")
    expect(page.locator(".receivers")).to_contain_text(MARKUP)
    check_accessibility(page)

    page.get_by_role("link", name="Bulk changes").click()
    page.get_by_role("link", name="Roll back").click()
    page.get_by_label("API key").select_option(rogue.id)
    page.get_by_role("button", name="Preview").click()
    check_accessibility(page)
    page.get_by_role("button", name="Roll them back").click()
    expect(page.locator("tbody")).to_contain_text("Finished")
    assert org.agent.contents() == ["预算上限是80万。"]

    page.get_by_role("link", name="Audit log").click()
    check_accessibility(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert "memory.withdrawn" in download.value.path().read_text("utf-8-sig")
