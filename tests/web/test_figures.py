"""Each question's figures on the page, against what the command prints."""

import csv
import re

import pytest
from playwright.sync_api import expect

import markov_skill as ms
from tests.web.pages import COMMAND_LINE, command, field, link, saved, saved_scene, shows, tab, win

PERCENT = r"[<>]?[\d.]+%"


def table_of(*words):
    """The cells below the header and beside the labels."""
    lines = command("table", *words).splitlines()
    return [cell for line in lines if re.match(r"\s*\d", line) for cell in re.findall(PERCENT, line)]


@pytest.mark.parametrize(
    "state",
    [
        "challenge=5e",
        "challenge=stalker0&with=rerolls&set.reroll_tokens=3&party=9,9,2",
        "challenge=classic&set.group_checks=every",
        "challenge=classic&set.dc_shift=2",
    ],
)
def test_every_view_agrees_with_the_command(visit, tmp_path, state):
    page = visit(state)
    scene = saved_scene(page, tmp_path)
    solved = command("solve", scene)
    shows(page, chance := re.search(f"Win ({PERCENT})", solved)[1])
    expect(page.locator("#curve")).to_contain_text(f"now {chance}")
    best = re.search(f"Win ({PERCENT})", command("solve", scene, "--play", "optimal"))[1]
    expect(page.locator("#plays strong")).to_have_text([chance, best])
    assert page.locator("#lengths p").first.inner_text() in command("distribution", scene, "--of", "checks")
    cards = page.locator(".choice strong").all_inner_texts()
    assert cards and set(cards) <= set(re.findall(PERCENT, command("dc-for", "75%", scene)))
    assert cards[0] in page.locator("#curve svg").first.get_attribute("aria-label")
    report = saved(page, page.get_by_role("button", name="Report")).read_text("utf-8")
    assert re.findall(PERCENT, report) == re.findall(PERCENT, command("report", scene))
    assert ("3 in all" in report) == ("rerolls" in state)
    texts = [page.inner_text("body")]

    tab(page, "Heat map")
    expect(page.locator("#heat [aria-current]")).to_have_text(chance)
    tab(page, "Tune")
    expect(page.locator(".results")).to_be_visible()
    texts.append(page.inner_text("body"))
    figure = page.locator(".results tr").nth(1).locator("td").nth(-2).inner_text()
    page.locator(".results button").first.click()
    shows(page, figure)
    scene = saved_scene(page, tmp_path)
    tab(page, "Handout")
    expect(page.locator("#handout")).to_contain_text(figure)
    texts.append(page.inner_text("body"))
    assert re.findall(PERCENT, page.inner_text("#handout")) == re.findall(
        PERCENT, command("handout", scene, "--format", "text")
    )
    tab(page, "Play")
    expect(page.locator("#now")).to_have_text(figure)
    page.get_by_text("One question at a time").click()  # as the command asks
    assert set(re.findall(PERCENT, page.inner_text("#board"))) >= set(re.findall(PERCENT, command("play", scene)))
    assert not any(map(COMMAND_LINE.search, [*texts, page.inner_text("body")]))


def test_the_curve_adopts_a_point(visit):
    page = visit("challenge=classic")
    page.locator("#curve .pick").first.click()
    expect(page.locator("#curve")).to_contain_text(f"now {win('classic', dc=10)}")
    field(page, "Make it").fill("175")
    expect(page.locator("#dc-for")).to_contain_text("must be a chance")


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_a_wish_may_have_one_end(visit, tmp_path):
    page = visit("challenge=classic&view=tune")
    field(page, "Win from").fill("95%")
    field(page, "Win to").fill("")
    expect(page.locator("#tuned[aria-busy=false]")).to_contain_text("at least 95%")
    page.get_by_role("button", name="Use DC").first.click()
    expect(page.locator("#notes")).to_contain_text("now has these settings")
    assert ms.challenge(saved_scene(page, tmp_path)).solve().win.value >= 0.95


def test_the_heat_map_by_mouse_and_keyboard(visit):
    page = visit("challenge=classic&view=table")
    cells = table_of("classic", "--rows", "dc=10..30", "--columns", "complexity=1..5")
    expect(page.locator(".heat button")).to_have_text(cells)
    page.get_by_role("button", name="DC 12, complexity 4").click()
    expect(page.locator("#heat [aria-current]")).to_have_text(win("classic", dc=12, complexity=4))
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    shows(page, win("classic", dc=13, complexity=4))
    page.get_by_role("button", name="Swap rows and columns").click()
    expect(page.get_by_role("button", name="complexity 4, DC 13")).to_have_attribute("aria-current", "true")
    expect(page.locator(".heat button")).to_have_count(len(cells))


def test_the_heat_map_is_downloaded_as_it_is_shown(visit):
    page = visit("challenge=stalker0&view=table")
    expect(page.locator(".heat [scope=row]")).to_have_text([str(dc) for dc in range(8, 29)])
    _, *rows = csv.reader(saved(page, page.get_by_role("button", name="CSV", exact=True)).read_text().splitlines())
    assert [row[0] for row in rows] == [str(dc) for dc in range(8, 29)]
    assert rows[10][1:] == page.locator(".heat tr").nth(12).locator("button").all_inner_texts()
    colour = re.search("#[0-9a-f]{6}", page.locator("#heat [aria-current]").get_attribute("style"))[0]
    assert colour in saved(page, page.get_by_role("button", name="SVG")).read_text("utf-8")
    assert saved(page, page.get_by_role("button", name="PNG", exact=True)).read_bytes().startswith(b"\x89PNG")


def test_a_dc_on_the_heat_map_is_the_forms(visit):
    page = visit("challenge=pools&view=table")
    expect(page.get_by_role("button", name="Skill Check DC 23, complexity 2")).to_have_text(win("pools", dc=23))


def test_a_scene_that_cannot_be_won_is_asked_about_its_length(visit):
    page = visit(link('format = 1\nextends = "basic"\nparty = [5]\n[[ending]]\nname = "done"\nif = "successes >= 4"\n'))
    expect(page.locator("#dc-for strong").first).to_contain_text("7.27")  # 4 successes at 11 in 20
    expect(page.locator("#curve")).to_be_hidden()
    tab(page, "Heat map")
    expect(page.locator("#view-table")).to_contain_text("7.27")
    tab(page, "Tune")
    expect(page.locator("#view-tune .results")).to_contain_text("Rounds")
    tab(page, "Play")
    expect(page.locator("#prompt")).to_contain_text("DC 15")
    expect(page.locator("#board")).not_to_contain_text("to win")
