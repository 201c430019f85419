import os

import pytest
from playwright.sync_api import expect

from markov_skill.web.site import write_site
from tests.web.serving import CHROMIUM, PATIENCE, browsing, hosting, profile, serving

SITE_PATH = "some where/deep"


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """The real command's address, and the folder in which it runs."""
    folder = tmp_path_factory.mktemp("served")
    with serving(folder) as address:
        yield address, folder


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The address of the real site, well below a file server's root, and its folder. This needs npm."""
    root = tmp_path_factory.mktemp("site")
    write_site(root / SITE_PATH)
    with hosting(root) as address:
        yield f"{address}{SITE_PATH.replace(' ', '%20')}/", root / SITE_PATH


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the path")
    expect.set_options(timeout=PATIENCE)
    with browsing() as chromium:
        yield chromium


@pytest.fixture(params=["served", pytest.param("site", marks=pytest.mark.pyodide)])
def address(request):
    """Each of the two transports."""
    return request.getfixturevalue(request.param)[0]


@pytest.fixture
def visit(browser, address, request):
    """Opens the page at a state, in a new browser profile. A script error or a request to elsewhere fails the test."""
    faults, contexts = [], []

    def open_page(state="", **options):
        contexts.append(context := profile(browser, service_workers="block", **options))
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda sent: sent.url.startswith((address, "blob:")) or faults.append(sent.url))
        page = context.new_page()
        if "site" in request.node.callspec.params.values():  # on a busy machine it gives up its charts
            go_on = page.get_by_role("button", name="Work it out").first
            page.add_locator_handler(go_on, lambda button: button.dispatch_event("click"), no_wait_after=True)
        page.goto(state if state.startswith("http") else f"{address}#{state}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
