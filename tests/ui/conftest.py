import pytest
from playwright.sync_api import sync_playwright

from helpers.pages import launch_chromium, serving


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def page(browser):
    """It fails its test for a script's error, a breach of the content policy, or a request that leaves."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "console", lambda message: "Content Security Policy" in message.text and faults.append(message.text)
    )
    page.on(
        "request",
        lambda request: request.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(request.url),
    )
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def other(browser):
    """A second person's browser."""
    with browser.new_context() as context:
        yield context.new_page()


@pytest.fixture
def tenants(repo, age_key):
    repo.ok("init", "--template", "multi-tenant")
    return repo.allow(age_key.public)


@pytest.fixture
def site(tenants):
    with serving(tenants) as address:
        yield address
