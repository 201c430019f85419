import os

import pytest
from playwright.sync_api import expect

from tests.web.serving import CHROMIUM, browsing, serving


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """The real command's address, and the folder in which it runs."""
    folder = tmp_path_factory.mktemp("served")
    with serving(folder) as address:
        yield address, folder


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the path")
    expect.set_options(timeout=60_000)
    with browsing() as chromium:
        yield chromium


@pytest.fixture
def visit(browser, served):
    """Opens the page at a state. A script error or a request to anywhere else fails the test."""
    address, faults, contexts = served[0], [], []

    def open_page(state="", **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: address in request.url or faults.append(request.url))
        page.goto(state if state.startswith("http") else f"{address}#{state}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
