"""Building the whole scene by clicking: what a miss costs, outcomes, spends, ways, and how the table plays."""

import tomllib

import pytest
from playwright.sync_api import expect

import markov_skill as ms
from markov_skill.language.library import starter_for
from tests.web.pages import PHONE, field, link, saved_scene, shows, tab, win
from tests.web.test_edits import SCENE

BUILT = """format = 1
extends = "5e"
set = { aim = "Flawless", edition = "2014", order = "free" }
spend = [{ name = "A spell", gives = "advantage", who = ["Fighter", "Wizard"] }]
outcome = [{ name = "Flawless", won = true, max_failures = 1 }, { name = "Success", won = true }, { name = "Failure" }]

[[obstacle]]
name = "Wall"
skills = { athletics = 14, stealth = 15 }
on_miss = { damage = "2d6", who = "everyone", save = { dex = 13 }, raise_dcs = 2 }

[[obstacle]]
name = "Door"
ways_needed = "all"
way = [{ name = "The first way", needs = 2, skills = { arcana = 16 } }, { name = "Pry", skills = { acrobatics = 15 } }]
"""


def add(page, what, to):
    field(page, f"Add to {to}").select_option(what)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_whole_scene_is_built_on_a_phone(visit, tmp_path):
    page, miss = visit(link(SCENE, view="scene"), **PHONE), "what happens on a miss at obstacle 1"
    add(page, "On a miss", "obstacle 1")
    field(page, f"Damage, {miss}").fill("2d6")
    for key in ("Who", "Save", "Raise later DCs"):
        add(page, key, miss)
    field(page, f"Save, {miss}: which").select_option("dex")
    expect(page.locator(".consequences summary")).to_contain_text("Everyone makes a DC 13 Dexterity save")

    add(page, "Another way past it", "obstacle 2")
    field(page, "Name of way 2 of obstacle 2").fill("Pry")
    field(page, "Ways needed at obstacle 2").select_option("every way")

    press(page, "+ What they can spend")
    press(page, "advantage")
    add(page, "Who", "spend 1")
    press(page, "Fighter")  # the first choice replaces the guess, even if it is the same
    press(page, "Wizard")

    press(page, "+ Outcomes")
    press(page, "Raise Failures, at most, outcome 1")
    page.get_by_role("tabpanel").get_by_label("To win means").select_option("Flawless")
    page.locator("#setup > summary").click()
    field(page, "Edition").select_option("2014")
    field(page, "Order").select_option("free")

    shows(page, win(BUILT))
    built = tomllib.loads(saved_scene(page, tmp_path).read_text("utf-8"))
    assert {**built, "set": None} == {**tomllib.loads(BUILT), "set": None}
    outcomes = ms.challenge(BUILT).solve("typical").to_page()["outcomes"]
    expect(page.locator("#answer .key > span")).to_have_text([f"{each['name']} {each['text']}" for each in outcomes])
    expect(page.locator("#answer .endings > span")).to_have_count(3)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("address", ["served"], indirect=True)
@pytest.mark.parametrize(
    ("game", "labels"),
    [
        ("pf2e-influence", ["Discovery", "Hidden skills", "Weakness"]),
        ("pf2e-infiltration", ["Each must pass", "Least rank"]),
    ],
)
def test_pathfinders_own_keys_are_shown_and_outlast_a_change(visit, tmp_path, game, labels):
    page = visit(link(text := starter_for(game), view="scene"))
    for label in labels:
        expect(page.locator(".keyed b", has_text=label).first).to_be_visible()
    field(page, "Name of obstacle 1").fill("Renamed")
    expected = tomllib.loads(text)
    expected["obstacle"][0]["name"] = "Renamed"
    assert tomllib.loads(saved_scene(page, tmp_path).read_text("utf-8")) == expected


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_a_mistake_is_shown_in_the_scene_and_mended_there(visit):
    page = visit(link(BUILT.replace('"Wizard"', '"Merlin"')), **PHONE)
    press(page, "Show me")
    expect(page.locator(".mistaken").get_by_role("button", name="Merlin")).to_be_in_viewport()
    press(page, "Wizard")
    press(page, "Merlin")
    shows(page, win(BUILT))
    expect(page.locator(".mistaken")).to_have_count(0)


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_a_dc_that_is_a_formula_steps_from_its_value(visit):
    page = visit(link(SCENE.replace("5e", "pf2e-chase").replace("14", '"dc"'), view="scene"))
    dc = int(field(page, "Athletics DC at obstacle 1").input_value())
    press(page, "Raise Athletics DC at obstacle 1")
    shows(page, win(SCENE.replace("5e", "pf2e-chase").replace("14", str(dc + 1))))
    assert dc == ms.challenge("pf2e-chase").setup.values()["dc"]


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_the_curve_shows_three_kinds_of_play(visit):
    page = visit(link(scene := SCENE + '[set]\nhelpers = "anyone"\n'))
    expect(page.locator("#curve .key > span:not(.hint)")).to_have_text(["typical play", "optimal play", "without Help"])
    figures = f"{win(scene)} typical play, {win(scene, play='optimal')} optimal play, {win(scene, help=False)} without"
    expect(page.locator("#curve .pick", has_text=figures)).to_have_count(1)


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_a_5e_party_is_offered_its_own_traits_and_can_make_a_plain_strength_check(visit):
    page = visit(link(SCENE, view="party"))
    expect(field(page, "Add a trait")).to_contain_text("Dark One's Own Luck")
    for trait in ("Sea god", "Healing surges", "Hero Points"):
        expect(field(page, "Add a trait")).not_to_contain_text(trait)
    field(page, "A new skill").fill("Strength")
    press(page, "+ Skill")
    field(page, "Fighter, Strength check").fill("4")
    tab(page, "Scene")
    field(page, "Add a skill to obstacle 1").select_option("Strength Check")
    expect(page.locator("li[data-key=strength_check]")).to_contain_text("Fighter +4")
