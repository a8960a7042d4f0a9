"""A real Chromium. A test that uses it fails on any script error or breach of the content security policy."""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

# The first opens windows at a fraction of the cost, having no toolbars to draw.
PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
WCAG_22_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], "resultTypes": ["violations"]}

expect.set_options(timeout=15_000)


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    # Playwright keeps an event loop running, which Django would take for asynchronous code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser):
    """Open a new window, with cookies of its own, on a server."""
    contexts, errors = [], []

    def note(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def open_(base_url, **options):
        contexts.append(browser.new_context(base_url=base_url, viewport={"width": 1366, "height": 768}, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", note)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page_for(live_server, open_page, client_for):
    """A window in which a person is signed in, on a server that shares the test's database."""

    def sign_in(user, **options):
        page = open_page(live_server.url, **options)
        cookies = client_for(user).cookies
        page.context.add_cookies(
            [{"name": k, "value": v.value, "url": live_server.url} for k, v in cookies.items()]
        )
        return page

    return sign_in


def violations(page):
    # Not `Axe.run`, which loads the script each time, and sends back every check that passed too.
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = page.evaluate("async options => (await axe.run(options)).violations", WCAG_22_AA)
    return [f"{page.url}: {rule['id']}: {node['html'][:200]}" for rule in found for node in rule["nodes"]]


def reviewing(page, petition):
    """Wait until the queue shows this petition and takes keys."""
    expect(page.locator("#review[data-ready] article h2")).to_have_text(petition.protocol)
