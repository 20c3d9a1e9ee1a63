"""An admin connects another system and a mailbox, and sees a test reach each."""

from playwright.sync_api import expect
from standardwebhooks import Webhook

from review.tasks import notify_organization
from tests.support.browsing import MARKUP, check_accessibility, sign_in
from tests.support.receivers import Mailbox, Receiver, loopback_allowed, run_webhooks, serving


def test_an_admin_adds_a_webhook_and_a_reminder(visit, org):
    page, _ = sign_in(visit, org, "admin")
    with serving(Receiver()) as receiver, loopback_allowed():
        page.goto("/webhooks/new")
        page.get_by_label("Name").fill(MARKUP)
        page.get_by_label("Address").fill(receiver.url)
        page.get_by_role("button", name="Create").click()
        expect(page.locator(".error")).to_contain_text("private")
        page.get_by_label("Address").fill(receiver.url.replace("127.0.0.1", "localhost"))
        page.get_by_role("button", name="Create").click()
        secret = page.locator(".snippet pre").inner_text()
        page.get_by_role("link", name="Done").click()
        page.get_by_role("button", name="Send a test").click()
        expect(page.locator("#log")).to_contain_text("Queued")
        run_webhooks(org)
    assert Webhook(secret).verify(*receiver.received[0])["type"] == "webhook.test"
    expect(page.locator("#log")).to_contain_text("Delivered", timeout=30_000)
    expect(page.locator("h1")).to_contain_text(MARKUP)
    check_accessibility(page)

    with serving(Mailbox()) as mailbox, loopback_allowed():
        page.goto("/channels/new")
        page.get_by_label("Name", exact=True).fill(MARKUP)
        page.get_by_label("Address").fill(mailbox.url("localhost"))
        check_accessibility(page)
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Send a test").click()
        expect(page.locator("#channels")).to_contain_text("Queued")
        notify_organization(org.id)
    assert mailbox.received[0]["Subject"] == "memoryhub: a test"
    page.reload()
    expect(page.locator("#channels")).to_contain_text("Sent")
