import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """The real command's address, and the folder in which it runs."""
    folder = tmp_path_factory.mktemp("served")
    command = [sys.executable, "-m", "markov_skill", "serve", "--port", "0", "--no-browser", "--seconds", "1200"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+/", server.stdout.readline())[0], folder
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the path")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_BROWSER)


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
