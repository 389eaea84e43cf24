import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from map_driver import DESKTOP, NEXT_FRAME

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --disable-sync"


# Playwright runs an event loop, which must be gone before the tests of other modules start theirs.
@pytest.fixture(scope="module")
def browser():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH, or its path in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def visit(browser):
    """Open a map. The test fails if a script does, or if a map from disk logs or requests anything."""
    pages = []
    trouble = []

    def open_map(address, size=DESKTOP, **options):
        page = browser.new_page(viewport=size, **options)
        pages.append(page)
        page.set_default_timeout(10_000)
        for event in "pageerror", "dialog", "popup":
            page.on(event, lambda what: trouble.append(what))
        if address.startswith("file:"):
            file = address.partition("#")[0]
            page.on("console", lambda message: trouble.append(message))
            page.on("request", lambda request: request.url.startswith(file) or trouble.append(request.url))
        page.goto(address)
        page.evaluate(NEXT_FRAME)
        return page

    yield open_map
    for page in pages:
        page.close()
    assert not trouble
