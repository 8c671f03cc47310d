"""A real Chromium, for use with pytest-django's `live_server` or with a real instance."""

import os
import shutil

import pytest
from django.conf import settings
from django.test import Client

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    # One a module: Playwright keeps an event loop running, under which asyncio.run would fail in other tests.
    from playwright.sync_api import sync_playwright

    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=found, args=_QUIET)
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Opens a page with cookies of its own, as another person would have.

    Whatever the content security policy blocks on it fails the test.
    """
    contexts, said = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options))
        contexts[-1].on("console", lambda message: said.append(message.text))
        return contexts[-1].new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not [each for each in said if "Content Security Policy" in each]


@pytest.fixture
def page(new_page):
    return new_page()


def sign_in(page, user, origin):
    client, name = Client(), settings.SESSION_COOKIE_NAME
    client.force_login(user)
    page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": origin}])


def pytest_configure():
    # Django takes Playwright's event loop for async code of ours, and would refuse queries.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
