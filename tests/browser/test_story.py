from playwright.sync_api import expect

from tests.support.browsing import MARKUP, open_panel, sign_in
from tests.support.cast import OWNER


def test_from_an_agents_write_to_compliance_tracing_it(visit, org, web):
    agent = org.key(name="Support bot")

    def call(path, **body):
        return web.post(agent.secret, path, {"owner_id": OWNER, **body}).json()

    def recalled():
        return [r["content"] for r in call("recall", query="How do invoices go out?")["results"]]

    # An agent writes, and the gate decides.
    call("memories", content="Send invoices by post.", key="invoices")
    source = {"session_id": "chat-7", "text": "Maybe email them instead?"}
    held = call(
        "memories",
        content="Send invoices by email.",
        key="invoices",
        confidence=0.85,
        source=source,
    )
    assert held["outcome"] == "held"
    assert recalled() == ["Send invoices by post."]

    # A reviewer sees old beside new, the source and the reason, and approves.
    queue, reviewer = sign_in(visit, org, "reviewer")
    expect(queue.locator("del")).to_have_text("post")
    expect(queue.locator("ins")).to_have_text("email")
    expect(queue.locator(".review")).to_contain_text("Maybe email them instead?")
    expect(queue.locator(".callout")).to_contain_text("Conflicts with the current value")
    queue.get_by_role("button", name="Approve", exact=True).click()
    expect(queue.get_by_text("Nothing to review")).to_be_visible()

    # The agent recalls it.
    assert recalled() == ["Send invoices by email."]

    # The owner sees it, and deletes it.
    card = open_panel(visit, org, web).locator(".memory")
    expect(card).to_contain_text("Send invoices by email.")
    expect(card).to_contain_text("You told us this on")
    card.get_by_role("button", name="Forget").click()
    expect(card).to_contain_text("Forgotten.")
    assert recalled() == []

    # Compliance traces it.
    log, _ = sign_in(visit, org, "compliance")
    log.get_by_role("link", name="Audit log").click()
    log.get_by_label("Event").select_option("memory.deleted")
    log.get_by_role("button", name="Filter").click()
    expect(log.locator("tbody tr")).to_have_count(1)
    log.locator("tbody code").click()
    expect(log.locator(".steps li")).to_contain_text(
        ["Remembered", "Held for review", "Approved", "Replaced by a new version", "Deleted"]
    )
    expect(log.locator("#v2")).to_contain_text(reviewer.email)
    expect(log.locator("#v2")).to_contain_text("Maybe email them instead?")
    expect(log.locator(".receivers li")).to_contain_text(["Support bot v2", "Support bot v1"])


def test_an_owner_corrects_undoes_and_erases_in_chinese_on_a_phone(visit, org, web):
    org.agent.write("仓库在宁波。")
    page = open_panel(visit, org, web, locale="zh-CN", viewport={"width": 375, "height": 700})
    card = page.locator(".memory")

    card.get_by_role("link", name="修改").click()
    card.get_by_role("textbox").fill(f"仓库在义乌。{MARKUP}")
    card.get_by_role("button", name="保存").click()
    expect(card.locator(".memory__text")).to_have_text(f"仓库在义乌。{MARKUP}")
    assert page.evaluate("() => document.documentElement.scrollWidth") == 375

    card.get_by_role("button", name="忘掉").click()
    card.get_by_role("button", name="撤销").click()
    expect(card).to_contain_text("我又记住这一条了")
    card.get_by_role("button", name="忘掉").click()
    page.once("dialog", lambda dialog: dialog.accept())
    # Its middle is where "忘掉" just was, and a quick click there counts as half a double click.
    card.get_by_role("button", name="立即彻底删除").click(position={"x": 4, "y": 22})
    expect(card).to_have_text("已彻底删除。")

    page.get_by_role("button", name="English").click()
    expect(page.get_by_text("Nothing yet")).to_be_visible()
    page.go_back()
    expect(page.locator("body")).not_to_contain_text("义乌")


def test_the_api_reference_is_served_from_here(visit):
    page = visit("/api/docs")
    # Swagger UI draws only the part of a long list that is in view.
    expect(page.locator("[data-path='/api/v1/memories']").first).to_be_visible()
