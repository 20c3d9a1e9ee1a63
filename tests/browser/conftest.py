import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@pytest.fixture(scope="package")
def chromium():
    with sync_playwright() as playwright:
        found = [*filter(None, map(shutil.which, NAMES)), playwright.chromium.executable_path]
        if not Path(found[0]).exists():
            missing = "Chromium is not on PATH, and `playwright install chromium` has not worked."
            pytest.fail(missing) if os.environ.get("CI") else pytest.skip(missing)
        browser = playwright.chromium.launch(executable_path=found[0], args=[*QUIET, ONLY_LOOPBACK])
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium, web):
    """Opens a page in a browser of its own. Any script error or foreign request fails the test."""
    faults, contexts = [], []

    def note_console(message):
        # Expected refusals, such as a 409, are logged as failed resources.
        if message.type == "error" and "status of 4" not in message.text:
            faults.append(message.text)

    def note_request(request):
        if not request.url.startswith(web.url):
            faults.append(request.url)

    def open_page(address, **options):
        contexts.append(chromium.new_context(base_url=web.url, **options))
        contexts[-1].on("request", note_request)
        page = contexts[-1].new_page()
        page.on("console", note_console)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
