import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="package")
def chromium():
    with sync_playwright() as playwright:
        found = [*filter(None, map(shutil.which, NAMES)), playwright.chromium.executable_path]
        if not Path(found[0]).exists():
            missing = "Chromium is not on PATH, and `playwright install chromium` has not worked."
            pytest.fail(missing) if os.environ.get("CI") else pytest.skip(missing)
        browser = playwright.chromium.launch(executable_path=found[0], args=QUIET)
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

    def only_ours(route):
        if route.request.url.startswith(web.url):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    def open_page(address, **options):
        contexts.append(chromium.new_context(base_url=web.url, **options))
        contexts[-1].route("**/*", only_ours)
        page = contexts[-1].new_page()
        page.on("console", note_console)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
