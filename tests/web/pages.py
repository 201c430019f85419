"""What the browser tests do and expect."""

import re
from pathlib import Path
from urllib.parse import urlencode

from click.testing import CliRunner
from playwright.sync_api import expect

import markov_skill as ms
from markov_skill.cli import main
from markov_skill.output.numbers import percent_in_full

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True}
RULE = '\n[[rule]]\nwhen = "before roll"\ndo = "{} += 5"\n'
FILE = 'format = 1\nextends = "classic"\n' + RULE
COMMAND_LINE = re.compile(
    r"(?<![\w-])--[a-z]|TOML|\bdc_shift=|markov-skill (solve|serve|show|list|verify|dc-for|table|new)"
)


def win(name, **settings):
    return percent_in_full(ms.challenge(name, **settings).solve().win)


def command(*words):
    """What the command line prints."""
    result = CliRunner().invoke(main, list(map(str, words)))
    assert result.exit_code == 0, result.output
    return result.stdout


def link(file, **state):
    return urlencode({"challenge": "file", "file": file, **state}, doseq=True)


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def field(page, label):
    return page.get_by_label(label, exact=True)


def shows(page, chance):
    expect(page.locator("#answer[aria-busy=false] #win")).to_have_text(chance)


def double_tap(target):
    """Two taps on one spot, whatever comes to lie there. The page times them, so a busy machine cannot part them."""
    script = """async target => {
        const { x, y, width, height } = target.getBoundingClientRect();
        const tap = () => document.elementFromPoint(x + width / 2, y + height / 2).click();
        const pause = new Promise((resolve) => setTimeout(resolve, 300));
        tap();
        await pause;
        tap();
    }"""
    target.click(trial=True)
    target.evaluate(script)


def saved(page, button):
    """The file that a button downloads."""
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path())


def saved_scene(page, folder):
    """The scene as Save writes it, once it has settled, for the command line."""
    expect(page.locator("#answer[aria-busy=false] #win")).to_be_visible()
    (scene := folder / "scene.toml").write_bytes(saved(page, page.locator("#save")).read_bytes())
    return scene


def drop(page, *files):
    """Each file is a name and a text."""
    script = """files => {
        const data = new DataTransfer();
        for (const [name, text] of files) data.items.add(new File([text], name));
        return data;
    }"""
    page.locator("#tabs").wait_for()
    page.dispatch_event("body", "drop", {"dataTransfer": page.evaluate_handle(script, [list(each) for each in files])})
