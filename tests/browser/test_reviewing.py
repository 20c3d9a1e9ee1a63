from playwright.sync_api import expect

from tests.support.browsing import MARKUP, check_accessibility, sign_in
from tests.support.cast import assistant


def hold(org, contents):
    return org.agent.write_all({"content": text, "confidence": 0.5} for text in contents)


def shows(page, text):
    expect(page.locator(".versus__text").last).to_have_text(text)
    expect(page.locator(".htmx-settling, main .htmx-request")).to_have_count(0)


def test_fifty_items_are_cleared_by_keyboard_alone(visit, org):
    contents = [f"Has a pet called Rex{n}. {MARKUP}" for n in range(50)]
    hold(org, contents)
    page, _ = sign_in(visit, org, "reviewer")
    expect(page.locator(".menu .badge").first).to_have_text("50")
    for n, text in enumerate(contents):
        shows(page, text)
        page.keyboard.press("ar"[n % 2])
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert org.agent.contents() == sorted(contents[::2])


def test_skipping_editing_giving_a_reason_undoing_and_a_stale_decision(visit, org):
    contents = ["Has a cat.", "Has a dog.", "Has a fish.", "Has a bird."]
    holds = hold(org, contents)
    page, _ = sign_in(visit, org, "reviewer")

    page.keyboard.press("j")
    shows(page, "Has a dog.")
    page.keyboard.type("/Only a rumour")
    page.keyboard.press("Escape")
    page.keyboard.press("r")
    shows(page, "Has a fish.")
    page.keyboard.press("e")
    page.keyboard.type(" It is a carp.")
    page.keyboard.press("Control+Enter")
    shows(page, "Has a bird.")
    expect(page.locator("form.last")).to_contain_text("Edited and approved")
    assert org.agent.contents() == ["Has a fish. It is a carp."]
    assert org.reviewer.listed("reviews?status=rejected")[0]["decision"]["note"] == "Only a rumour"

    page.keyboard.press("u")
    shows(page, "Has a fish.")
    assert org.agent.contents() == []
    page.keyboard.press("k")
    shows(page, "Has a bird.")
    org.agent.delete(holds[3])
    page.keyboard.press("a")
    expect(page.get_by_text("The memory changed while this was waiting.")).to_be_visible()


def test_ticked_items_are_decided_together_and_values_revealed(visit, org, judging):
    old, new = "我的手机号是13912345678。", "我的手机号好像是13700001111。"
    judging.may_replace(old, new)
    org.agent.say(old, assistant(MARKUP), new)
    hold(org, ["Has a cat.", "Has a dog."])
    page, _ = sign_in(visit, org, "reviewer", color_scheme="dark")
    expect(page.locator(".turn--assistant")).to_contain_text(MARKUP)
    check_accessibility(page)

    page.get_by_role("button", name="Reveal sensitive values").click()
    shows(page, "我的手机号好像是13700001111。")
    page.keyboard.press("x")
    page.get_by_role("button", name="Tick all").click()
    page.get_by_role("button", name="Approve ticked").click()
    expect(page.locator(".results .badge")).to_have_text(["Approved"] * 3)
