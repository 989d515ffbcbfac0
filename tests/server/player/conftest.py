"""A real browser, and a library with generated audio."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.player.music import stock_with_music
from tests.server.player.pages import SPY, search

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    return stock_with_music(tmp_path_factory.mktemp("music"), tmp_path_factory.mktemp("stock"))


@pytest.fixture(scope="module")
def browser(require):
    chromium = require(shutil.which("chromium"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a client's sign-in link. Script errors and calls to other sites fail the test."""
    context = browser.new_context()
    context.add_init_script(path=SPY)
    troubles = []

    def open_page(client):
        page = context.new_page()
        page.on("pageerror", troubles.append)
        page.on("request", lambda r: r.url.startswith(client.origin) or troubles.append(r.url))
        token = client.headers.get("Authorization", "").removeprefix("Bearer ")
        page.goto(client.origin + (f"/#token={token}" if token else ""))
        return page

    yield open_page
    context.close()
    assert troubles == []


@pytest.fixture
def page(visit, ann):
    page = visit(ann)
    search(page, "miles davis so what")
    expect(page.locator("#title")).to_have_text("So What")
    expect(page.locator("#queue .name")).to_have_count(5)
    return page
