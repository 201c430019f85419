"""The page in a real browser, on both transports: the form, the file, and keeping them."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.web.pages import FILE, PHONE, RULE, drop, field, link, saved_scene, shows, tab, win

RELEASED = json.loads((Path(__file__).parent / "released_links.json").read_text("utf-8"))
"""Copied from the address bar of the first two releases, each with the chance that it showed."""


@pytest.mark.parametrize("released", RELEASED, ids=lambda released: released["what"])
def test_a_released_link_opens_whole(visit, released):
    page = visit(released["link"])
    expect(page.locator(released["shown"])).to_have_text(released["chance"])
    page.reload()
    expect(page.locator(released["shown"])).to_have_text(released["chance"])
    if "Unsaved" in released["link"]:
        tab(page, "Game")
        page.get_by_role("button", name="Untitled").first.click()
        expect(field(page, "Title")).to_have_value("Unsaved")


def test_what_a_link_cannot_use_is_set_aside_with_a_word(visit):
    page = visit("challenge=pools&with=rising-dc&set.successes=6&set.dc=23")
    shows(page, win("pools", dc=23))
    expect(page.locator("#notes")).to_contain_text(re.compile("rising-dc.*6 for the setting successes"))
    field(page, "DC").fill("20")
    expect(page.locator("#notes")).to_be_empty()


def test_typing_a_link_a_reload_and_back(visit):
    page = visit("challenge=classic&party=9,9,7")
    field(page, "DC").fill("")
    page.keyboard.type("15")
    shows(page, plain := win("classic", party=[9, 9, 7], dc=15))
    page.get_by_label("Criticals").check()
    shows(page, changed := win("classic", party=[9, 9, 7], dc=15, rules="criticals"))

    friend = visit(page.url)
    shows(friend, changed)
    expect(field(friend, "Critical at")).to_have_value("20")
    page.reload()
    expect(page.get_by_label("Criticals")).to_be_checked()
    page.go_back()
    shows(page, plain)
    expect(page.get_by_label("Criticals")).not_to_be_checked()


def test_the_form_and_the_file_are_one_and_save_holds_it_all(visit, tmp_path):
    text = f'# Mine\nformat = 1\nextends = "classic"\n\n[set]\ndc = 12  # not too hard\n{RULE.format("bonus")}'
    page = visit("challenge=classic&view=editor")
    page.locator("#file").fill(text)
    expect(field(page, "DC")).to_have_value("12")
    field(page, "DC").fill("21")
    expect(page.locator("#file")).to_have_value(text.replace("12", "21"))
    tab(page, "Party")
    page.locator("#party-text").press_sequentially("8, 6, 4\n")
    shows(page, chance := win("classic", party=[8, 6, 4], dc=16))
    scene = saved_scene(page, tmp_path)
    assert win(scene) == chance

    other = visit("challenge=pools&view=editor")
    other.locator("#file-files").set_input_files(scene)
    shows(other, chance)
    expect(other.locator("#compare strong")).to_have_text([win("classic", party=[8, 6, 4], dc=21), chance])


def test_unsaved_text_outlasts_the_tab_the_logo_and_open(visit, address):
    page, text = visit("challenge=classic&view=editor"), 'format = 1\ntitle = "Half wri'
    page.locator("#file").fill(text)
    context = page.context
    page.close()
    (page := context.new_page()).goto(address)
    expect(page.locator("#file")).to_have_value(text)
    page.locator("#home").click()
    drop(page, ("other.toml", FILE.format("bonus")))
    shows(page, win("classic", dc=15))
    tab(page, "Game")
    page.locator(".kept .tile:not([aria-current])").click()
    tab(page, "File")
    expect(page.locator("#file")).to_have_value(text)


def test_two_tabs_on_one_scene_both_keep_their_work(visit, address):
    page = visit("challenge=classic&view=scene")
    field(page, "Title").fill("First")
    expect(page).to_have_title(re.compile("First"))
    (other := page.context.new_page()).goto(address)
    field(other, "Title").fill("Second")
    expect(other).to_have_title(re.compile("Second"))
    field(page, "DC").fill("15")
    shows(page, win("classic", dc=15))
    page.go_back()
    field(page, "Title").fill("Third")
    expect(page).to_have_title(re.compile("Third"))
    tab(page, "Game")
    expect(page.locator(".kept b").first).to_have_text("Third")
    expect(page.locator(".kept b").last).to_have_text("Second")


def test_a_file_pasted_over_a_scene_leaves_that_on_the_shelf(visit):
    page = visit(link('format = 1\ntitle = "Old"\nextends = "classic"\n', view="editor"))
    expect(field(page, "DC")).to_be_visible()
    page.locator("#file").fill('format = 1\ntitle = "New"\nextends = "pools"\n')
    tab(page, "Game")
    expect(page.locator(".kept b")).to_have_text(["New", "Old"])


def test_a_game_begins_a_new_scene_and_takes_along_what_fits(visit):
    page = visit("challenge=classic")
    field(page, "DC").fill("15")
    page.get_by_label("Rising DC").check()
    page.get_by_label("Bonus die").first.check()
    shows(page, hers := win("classic", dc=15, rules=["rising-dc", "bonus-die"]))
    page.locator("#game").select_option("pools")
    shows(page, win("pools", rules="bonus-die"))
    expect(page.locator("#notes")).to_contain_text("counts no failures")
    page.get_by_label("Rising DC").click()
    expect(page.locator("#settings .warning")).to_contain_text("counts no failures")
    expect(page.get_by_label("Rising DC")).not_to_be_checked()
    page.locator("#game").select_option("classic")
    shows(page, win("classic", rules=["rising-dc", "bonus-die"]))
    page.locator("#notes").get_by_role("button", name="Open").click()
    shows(page, hers)


def test_a_bad_value_is_named_and_can_be_undone(visit):
    page = visit("challenge=classic")
    field(page, "Level").fill("31")
    expect(page.locator("#about-level")).to_contain_text("from 1 to 30")
    expect(page.locator("#win")).to_have_count(0)
    page.get_by_role("button", name="Reset Level").click()
    shows(page, "7.4%")
    expect(page.locator(".error:visible")).to_have_count(0)

    page = visit(link('format = 1\nextends = "pools"\nset = { successes = 6 }\n'))
    page.get_by_role("button", name="Remove successes").click()
    shows(page, win("pools"))


def test_the_editor(visit):
    page = visit("challenge=classic&view=editor")
    page.locator("#file").fill("# a remark\n" * 80 + FILE.format("bonsu"))
    expect(page.locator("#file-note")).to_contain_text("Did you mean 'bonus'")
    page.evaluate("scrollTo(0, 0)")
    page.locator("#answer").get_by_role("button", name="Go to line 86").click()
    expect(page.locator("#gutter .wrong")).to_be_in_viewport()
    claims = '[[claim]]\ntext = "<b>Even</b>"\nwin = "45%..60%"\n[[claim]]\ntext = "Easy"\nwin = "90%..100%"\n'
    page.locator("#file").fill(FILE.format("bonus") + claims)
    expect(page.locator("#compare strong")).to_have_text(["7.4%", win("classic", dc=15)])
    expect(page.locator("#claims .holds")).to_contain_text("<b>Even</b>")
    expect(page.locator("#claims .fails")).to_contain_text("Easy")
    expect(page.locator(".error:visible")).to_have_count(0)


def test_an_example_of_the_editor_and_a_starter(visit):
    page = visit("challenge=classic&view=editor")
    field(page, "Add an example").select_option("Claim: a higher DC is harder")
    expect(page.locator("#claims .holds")).to_have_count(1)
    field(page, "New from a starter").select_option(label="A game of your own")
    expect(page.locator("#compare")).to_contain_text("Now")
    expect(field(page, "Goal")).to_have_value("6")
    expect(page.locator(".error:visible")).to_have_count(0)


def test_the_manual_is_within_reach(visit):
    page = visit("challenge=classic&view=editor")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="every part").click()
    expect(popup.value.locator("article")).to_contain_text("[[rule]]")
    example = popup.value.locator("pre", has_text='extends = "heist.toml"').first
    page.locator("#file").fill(example.inner_text())
    expect(page.locator("#file")).to_have_value(re.compile('extends = "classic"'))
    example.locator("+ .try a").click()
    expect(popup.value.locator("#file")).to_have_value(page.locator("#file").input_value())
    expect(popup.value.locator("#win")).to_be_visible()


@pytest.mark.parametrize("game", ["5e", "classic"])
def test_a_phone_needs_no_sideways_scrolling(visit, game):
    page = visit(f"challenge={game}", color_scheme="dark", **PHONE)
    page.locator("#setup > summary").click()
    last = {
        "Game": ".tile",
        "Party": ".party",
        "Scene": ".add",
        "Odds": "#plays strong",
        "Handout": "#handout .markov-skill",
        "Heat map": ".heat",
        "Tune": ".results",
        "File": "#compare strong",
        "Play": "#now",
    }
    for name, part in last.items():
        tab(page, name)
        expect(page.locator(part).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
