"""`site`: writing the folder, and what only the site does in a browser."""

import gzip
import io
import json
import shutil
from urllib.parse import unquote

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

from markov_skill.errors import InputError, MarkovSkillError
from markov_skill.web import runtime
from markov_skill.web.site import HEAD, write_site
from tests.web.pages import field, shows, tab, win
from tests.web.serving import hosting, profile


def fetch_nothing(folder):
    folder.mkdir()
    for name in (*runtime.RUNTIME_FILES, "any.whl"):
        (folder / name).write_bytes(b"")
    return {module: ["any.whl"] for module in runtime.WHEELS}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_site_replaces_only_an_earlier_site(tmp_path):
    write_site(folder := tmp_path / "a" / "b", fetch_nothing)
    first = contents(tmp_path)
    write_site(folder, fetch_nothing)
    assert contents(tmp_path) == first and (folder / "manual" / "web.html").exists()
    (folder / "static" / "mine.txt").write_text("mine")
    for other in (folder, tmp_path, folder / "index.html"):
        with pytest.raises(InputError, match="left as it is"):
            write_site(other, fetch_nothing)
    assert len(contents(tmp_path)) == len(first) + 1


def test_a_failure_leaves_what_was_there(tmp_path):
    def failing(folder):
        fetch_nothing(folder)
        raise MarkovSkillError("No network.")

    write_site(tmp_path / "old", fetch_nothing)
    before = contents(tmp_path)
    for name in ("old", "new/deep"):
        with pytest.raises(MarkovSkillError, match="No network"):
            write_site(tmp_path / name, failing)
    assert contents(tmp_path) == before and [path.name for path in tmp_path.iterdir()] == ["old"]


def kept_offline(page):
    expect(page.locator("#offline")).to_contain_text("Works offline")


@pytest.mark.pyodide
def test_the_first_answer_needs_little(browser, site):
    (address, folder), asked = site, set()
    with profile(browser, service_workers="block") as context:
        context.on("request", lambda each: asked.add(each.url))
        (page := context.new_page()).goto(address, wait_until="commit")
        expect(page.locator("#starting progress")).to_be_visible()
        expect(page.locator(".obstacle .best").first).to_be_visible()
    names = [unquote(url.removeprefix(address)) or "index.html" for url in asked if not url.startswith("blob:")]
    assert {name.split("-")[0] for name in names if name.endswith(".whl")} == {"python/numpy", "python/tomlkit"}
    assert 10e6 < sum(len(gzip.compress((folder / name).read_bytes(), 6)) for name in names) < 15e6
    for icon in json.loads((folder / "manifest.json").read_text())["icons"]:
        assert (folder / icon["src"]).read_bytes().startswith(b"\x89PNG")


@pytest.mark.pyodide
def test_after_one_visit_all_works_with_the_server_gone(browser, site):
    book, content = Workbook(), io.BytesIO()
    for row in (["name", "modifier"], ["Ann", 12]):
        book.active.append(row)
    book.save(content)
    with profile(browser) as context:
        page = context.new_page()
        with hosting(site[1]) as own:
            page.goto(f"{own}#challenge=classic")
            kept_offline(page)
        page.close()
        (page := context.new_page()).goto(own)
        tab(page, "Party")
        page.locator("#party-files").set_input_files({"name": "a.xlsx", "mimeType": "", "buffer": content.getvalue()})
        shows(page, win("classic", party=[12]))
        page.goto(f"{own}manual/index.html")
        expect(page.locator("h1")).to_have_text("The manual")


@pytest.mark.pyodide
def test_a_page_that_cannot_be_kept_offline_says_so(browser, site):
    with profile(browser) as context:
        context.add_init_script("delete Navigator.prototype.serviceWorker")  # as over plain HTTP
        (page := context.new_page()).goto(f"{site[0]}#challenge=classic")
        expect(page.locator("#offline")).to_contain_text("only over HTTPS")


@pytest.mark.pyodide
def test_only_a_whole_new_version_is_offered(browser, site, tmp_path, monkeypatch):
    built, folder = site[1], tmp_path / "site"

    def fetch(scratch):
        shutil.copytree(built / "python", scratch)
        return json.loads((built / "python" / "contents.js").read_text().split(";")[0].partition("=")[2])

    update = """async () => {
        const { installing } = await (await navigator.serviceWorker.ready).update();
        await new Promise((resolve) => (installing.onstatechange = resolve));
        return installing.state;
    }"""
    write_site(folder, fetch)
    with profile(browser) as context, hosting(folder) as own:
        (page := context.new_page()).goto(f"{own}#challenge=classic")
        field(page, "DC").fill("15")
        kept_offline(page)
        monkeypatch.setattr("markov_skill.web.site.HEAD", HEAD + '<meta name="newer">')
        write_site(folder, fetch)
        (folder / "manual" / "index.html").unlink()
        assert page.evaluate(update) == "redundant"
        write_site(folder, fetch)
        assert page.evaluate(update) == "installed"
        page.get_by_role("button", name="Switch to it").click()
        expect(page.locator("meta[name=newer]")).to_be_attached()
        shows(page, win("classic", dc=15))


@pytest.mark.pyodide
@pytest.mark.parametrize("address", ["site"], indirect=True)
def test_a_job_too_large_says_how_to_run_it_locally(visit):
    page = visit("challenge=classic&view=table&rows=successes=1..1000&columns=failures=1..1000")
    expect(page.locator("#heat .error")).to_contain_text("limit")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="on your own computer").click()
    expect(popup.value.locator("#on-your-own-computer")).to_be_in_viewport()
