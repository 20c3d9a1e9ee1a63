from playwright.sync_api import expect

from audit import sealed_export, signing
from tests.support.browsing import MARKUP, check_accessibility, sign_in
from tests.support.cast import as_admin_role


def test_compliance_verifies_the_log_downloads_it_and_is_told_of_a_change(visit, org):
    org.key(name=MARKUP).write(MARKUP)
    page, _ = sign_in(visit, org, "compliance")
    page.goto("/audit")
    page.get_by_role("link", name="Verify the log").click()
    expect(page.locator("#seals")).to_contain_text("Not yet")

    page.get_by_role("button", name="Verify now").click()
    expect(page.locator("#verdict")).to_contain_text("The log is intact")
    expect(page.locator("#seals")).to_contain_text("Head of the chain")
    check_accessibility(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the sealed log").click()
    lines = download.value.path().read_bytes().splitlines()
    assert sealed_export.check(lines, signing.public_key()).found.intact
    assert b"audit.exported" in lines[-1]

    [entry] = org.compliance.listed("audit?event=memory.created")
    as_admin_role("UPDATE audit_entry SET version = 2 WHERE id = %s", [entry["id"]])
    page.get_by_role("button", name="Verify now").click()
    expect(page.locator("#verdict")).to_contain_text(f"Entry {entry['id']} has been changed")
    check_accessibility(page)
