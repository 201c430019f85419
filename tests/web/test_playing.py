"""Play at the table, on a phone."""

import pytest
from playwright.sync_api import expect

import markov_skill as ms
from markov_skill.language.library import STARTERS
from markov_skill.output.numbers import percent_in_full
from tests.web.pages import PHONE, double_tap, field, link, tab

DOOR = """format = 1
extends = "5e"
set = { failures = 1 }
outcome = [{ name = "In", won = true }, { name = "Locked out" }]
[[obstacle]]
name = "Door"
text = "<b>Oak</b>"
skills = { athletics = 15 }
on_miss = { save = { con = 12 }, damage = "d6" }
"""


def after(name, *moves, **settings):
    return percent_in_full(ms.challenge(name, **settings).play(list(moves)).win)


def at_the_table(visit, starter):
    """The page, and a function that waits for the chance that these moves lead to."""
    file = STARTERS / f"{starter}.toml"
    page = visit(link(file.read_text(), view="tracker", v=2), **PHONE)
    return page, lambda *moves: expect(page.locator("#now")).to_have_text(after(file, *moves))


def button(page, name):
    return page.locator("#board").get_by_role("button", name=name).first


def call_out(page, total):
    page.locator("#board").get_by_placeholder("Total").first.fill(str(total))
    page.keyboard.press("Enter")


@pytest.mark.parametrize("game", ["5e", "pf2e-chase", "classic", "stalker0", "fallcrest", "pools"])
def test_the_chance_and_the_turn_are_on_the_first_screen(visit, game):
    page = visit(f"challenge={game}&view=tracker", **PHONE)
    for part in (page.locator("#now"), page.locator(".deeds button").first, button(page, "It just works")):
        expect(part).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    button(page, "It just works").tap()
    expect(page.locator(".last")).to_contain_text("a success, with no roll")
    expect(page.locator("#now")).to_be_in_viewport(ratio=1)


def test_a_plain_turn_is_two_taps_and_a_number(visit):
    page, shows = at_the_table(visit, "pf2e-chase")
    expect(page.locator(".urgent")).to_contain_text("The pursuers are one obstacle behind")
    button(page, "Wizard").tap()
    expect(button(page, "Society")).to_contain_text("+13, DC 19 · 75.0%")
    button(page, "Society").tap()
    call_out(page, 21)
    shows("Wizard society total 21")
    expect(page.locator(".who button")).to_have_text(["Rogue", "Fighter", "Cleric"])
    button(page, "Clear this obstacle").tap()
    shows("Wizard society total 21", "clear")
    expect(visit(page.url).locator(".story li")).to_have_count(2)


def test_switches_change_the_chances_shown_and_go_into_the_line(visit):
    page, shows = at_the_table(visit, "5e")
    button(page, "Rogue").tap()
    button(page, "Athletics").tap()
    field(page, "Helped by").select_option(label="Help from Fighter")
    expect(button(page, "Athletics")).to_contain_text("75.0%")
    button(page, "Help from Fighter").tap()
    expect(button(page, "Athletics")).to_contain_text("50.0%")
    button(page, "+2").tap()
    field(page, "DC for this roll").fill("12")
    expect(button(page, "Athletics")).to_contain_text("+5, DC 12 · 70.0%")
    button(page, "Guidance").tap()
    call_out(page, 40)
    expect(page.locator("#board .error")).to_contain_text("cannot come to")
    call_out(page, 20)
    shows("Rogue athletics guidance +2 dc 12 total 20")
    expect(page.locator(".last")).to_contain_text("Rogue: Guidance. Ruled: DC 12, +2.")
    expect(page.locator(".switches [aria-pressed=true]")).to_have_count(0)


def test_a_skill_off_the_list_and_an_award(visit):
    page, shows = at_the_table(visit, "5e")
    page.get_by_text("Give, note, skip or correct").tap()
    field(page, "Give").select_option(label="Inspiration for Cleric")
    expect(page.locator(".told")).to_contain_text("Inspiration left: Rogue 1, Cleric 1")
    button(page, "Cleric").tap()
    field(page, "Another skill").select_option("Insight")
    field(page, "DC for this roll").fill("12")
    expect(button(page, "Insight")).to_contain_text("+7, DC 12 · 80.0%")
    call_out(page, 9)
    expect(page.locator("#prompt")).to_have_text("Spend inspiration?")
    button(page, "Yes").tap()
    call_out(page, 12)
    shows("give Cleric inspiration", "Cleric insight dc 12 total 9", "yes", 5)


def test_a_miss_asks_for_its_consequence_and_the_end_says_why(visit):
    page = visit(link(DOOR, view="tracker", v=2), **PHONE)
    expect(page.locator(".at-hand")).to_contain_text("<b>Oak</b>On a miss: Whoever rolled makes a DC 12 Constitution")
    expect(page.locator(".told")).to_contain_text("Heading for: In")
    button(page, "It fails").tap()
    expect(page.locator("#prompt")).to_contain_text("Fighter's Constitution save")
    page.locator(".option.missed").tap()
    expect(page.locator(".last")).to_contain_text("1 to 5 on the die")
    field(page, "What the d6 showed").fill("4")
    page.keyboard.press("Enter")
    expect(page.locator(".over")).to_have_text("The party loses.Failures: 1 of 1. Outcome: Locked out.")


def test_a_double_tap_is_one_move_and_starting_again_can_be_undone(visit):
    page, now = (page := visit("challenge=classic&view=tracker", **PHONE)), page.locator("#now")
    double_tap(button(page, "It just works"))
    button(page, "It fails").tap()
    expect(now).to_have_text(chance := after("classic", "pass", "miss"))
    button(page, "Start again").tap()
    expect(now).to_have_text(after("classic"))
    button(page, "↶ Undo").tap()
    expect(now).to_have_text(chance)
    expect(page.locator(".story li")).to_have_count(2)


def test_a_double_tap_on_an_option_answers_one_prompt(visit):
    page = visit("challenge=stalker0&view=tracker", **PHONE)
    page.get_by_text("One question at a time").tap()
    double_tap(page.locator(".option").first)
    expect(page.locator("#prompt")).to_contain_text("Heroic Surge")
    expect(page.locator(".tapped")).to_have_count(0)
    expect(page.locator(".story li")).to_have_count(1)


def test_a_game_by_prompts_typed_rolls_and_undo(visit):
    page, now = (page := visit("challenge=classic&view=tracker", **PHONE)), page.locator("#now")
    page.get_by_text("One question at a time").tap()
    page.locator(".option.passed").tap()
    expect(now).to_have_text(after("classic", "pass"))
    field(page, "What the d20 showed").fill("21")
    page.keyboard.press("Enter")
    expect(page.locator("#board .error")).to_contain_text("20")
    field(page, "What the d20 showed").fill("2")
    page.keyboard.press("Enter")
    expect(now).to_have_text(after("classic", "pass", 2))
    expect(page.locator("#board .error")).to_have_count(0)
    button(page, "Roll for me").tap()
    expect(page.locator(".story li")).to_have_count(4)
    expect(visit(page.url).locator("#now")).to_have_text(now.inner_text())
    page.locator(".story li").nth(-2).get_by_role("button").tap()
    expect(now).to_have_text(after("classic", "pass"))


def test_a_click_straight_after_typing_is_not_lost(visit):
    page = visit("challenge=classic&view=tracker")
    page.get_by_text("Give, note, skip or correct").click()
    page.locator("#board").get_by_label("Failures", exact=True).fill("1")
    button(page, "It just works").click(delay=300)
    expect(page.locator("#now")).to_have_text(after("classic", "failures=1", "pass"))


def test_a_game_keeps_the_settings_that_it_began_with(visit):
    page = visit("challenge=classic&view=tracker")
    button(page, "It just works").click()
    expect(page.locator("#now")).to_have_text(chance := after("classic", "pass"))
    tab(page, "Heat map")
    page.get_by_role("button", name="DC 12, complexity 4").click()
    expect(field(page, "DC")).to_have_value("12")
    tab(page, "Play")
    page.reload()
    expect(page.locator("#board")).to_contain_text("keeps the settings")
    expect(page.locator("#now")).to_have_text(chance)
    page.get_by_role("button", name="Start again").click()
    expect(page.locator("#now")).to_have_text(after("classic", dc=12, complexity=4))


def test_a_game_from_before_a_mend_opens_and_keeps_its_moves_until_she_plays_on(visit):
    file = 'format = 1\nextends = "classic"\nwith = ["criticals", "rerolls"]\nparty = [9, 9]\nset = { dc = 10 }'
    page = visit(link(file, view="tracker", moves=[20, 1, 20, "Row", 20]))
    for _ in range(2):
        expect(page.locator("#now")).to_have_text(after(file, 20, 1, "no", 20))
        expect(page.locator("#board")).to_contain_text("opens after 3 of its 5 moves")
        page.reload()
    button(page, "It just works").click()
    expect(page.locator(".story li")).to_have_count(5)
    button(page, "↶ Undo").click()
    expect(page.locator(".story li")).to_have_count(4)
    expect(page.locator("#board")).not_to_contain_text("opens after")


def test_a_game_goes_on_from_before_a_move_that_is_refused(visit):
    page = visit(link('format = 1\nextends = "classic"', view="tracker", v=2, moves=[20, 1, "yes", 20]))
    button(page, "Go back to move 2").click()
    expect(page.locator("#now")).to_have_text(after("classic", 20, 1))


def test_a_released_link_says_where_its_moves_stopped(visit):
    page = visit("challenge=classic&view=tracker&move=success&move=luck%3D3&move=failure")
    expect(page.locator("#now")).to_have_text(after("classic", "pass"))
    expect(page.locator("#notes")).to_contain_text("first 1 of 3 moves")
