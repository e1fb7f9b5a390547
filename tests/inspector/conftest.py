"""Chromium, and a real `fast-memory serve` on the health domain with the fake model."""

import os
import shutil
from contextlib import closing
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from fast_memory.bundled import bundled
from tests.cli.running import serving
from tests.support.fake_model import FakeModel

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def model_server():
    """One of its own: the service outlives these tests, and its background work must not take another test's reply."""
    with closing(FakeModel()) as server:
        yield server


@pytest.fixture(scope="session")
def service(tmp_path_factory, model_server):
    health = bundled("knowledge") / "examples" / "health"
    settings = {"FAST_MEMORY_KNOWLEDGE_DIR": str(health), "OPENAI_BASE_URL": model_server.url}
    with serving(tmp_path_factory.mktemp("inspector"), **settings) as running:
        yield running


@pytest.fixture
def client(service, model):
    return service.client


@pytest.fixture
def user(request):
    """An id of the test's own, made of what an address would misread."""
    return f"{request.node.name[5:45]}/é?a=1&b#c+d %41 花"


# Playwright keeps an event loop running in this thread, which other tests' asyncio.run must not meet.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if chromium is None:
        (pytest.fail if os.environ.get("SKIP_NO_TESTS") else pytest.skip)("no Chromium on PATH")
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser.new_context(locale="en-GB", timezone_id="America/Los_Angeles")
        browser.close()


@pytest.fixture
def page(browser, service):
    """Fails the test on a script error, a breach of the Content-Security-Policy or a request to another host."""
    page = browser.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: service.url in request.url or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def visit(page, service):
    def visit(**route):
        page.goto(f"{service.url}/ui#{urlencode({'key': service.api_key, **route})}")

    return visit
