"""Building a scene by clicking: the party and the obstacles."""

import re
import tomllib

import pytest
from playwright.sync_api import expect

import markov_skill as ms
from markov_skill.language import LIBRARY
from markov_skill.output.numbers import percent_in_full
from tests.parties.test_pdf import BEYOND, form
from tests.web.pages import PHONE, drop, field, link, saved_scene, shows, tab, win
from tests.web.test_edits import SCENE

PASTE = """(field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
}"""


def names(page):
    return page.locator(".party [scope=col] input")


def test_a_newcomer_goes_from_a_real_scene_to_the_table(visit, tmp_path):
    page = visit()
    shows(page, win(LIBRARY / "starters" / "5e.toml"))
    athletics = page.locator(".obstacle li").first
    expect(athletics).to_contain_text(re.compile(r"Fighter \+7.*70"))
    field(page, "Athletics DC at obstacle 1").fill("18")
    expect(athletics).to_contain_text("50")

    page.get_by_role("button", name="Add an obstacle").click()
    field(page, "Name of obstacle 4").fill("The <i>moat</i>")
    field(page, "Add a skill to obstacle 4").select_option("insight")
    page.get_by_role("button", name="Move obstacle 4 up").click()
    expect(field(page, "Name of obstacle 3")).to_have_value("The <i>moat</i>")
    page.get_by_role("button", name="Remove obstacle 2").click()
    expect(page.locator(".obstacle")).to_have_count(3)

    page.get_by_role("button", name="Make it 75%").click()
    field(page, "Make it").fill("90")
    expect(page.locator("#curve .target")).to_be_attached()
    scene = saved_scene(page, tmp_path)
    assert "# this many failures lose" in scene.read_text("utf-8")
    best = ms.challenge(scene).dc_for("90%").to_page()["choices"][0]
    page.get_by_role("button", name=re.compile(f"{best['gives']}.*meets your target")).click()
    shows(page, best["gives"])
    page.get_by_role("button", name="Next: the handout").click()
    expect(page.locator("#handout")).to_contain_text("The <i>moat</i>")
    expect(page.locator("#handout")).to_contain_text(best["gives"])
    page.get_by_label("For the players").check()
    expect(page.locator("#handout")).not_to_contain_text("%")
    page.get_by_role("button", name="Next: play it").click()
    expect(page.locator("#now")).to_have_text(best["gives"])


def test_the_grid_is_typed_in_and_pasted_into(visit):
    page = visit("challenge=classic&party=9,9&view=party")
    field(page, "Character 2, Modifier").fill("")
    page.keyboard.type("-1")
    page.get_by_role("button", name="+ Character").click()
    field(page, "Character 3, Modifier").fill("12")
    shows(page, win("classic", party=[9, -1, 12]))
    field(page, "Character 2, Modifier").evaluate(PASTE, "14\t15\n")
    shows(page, win("classic", party=[9, 14, 15]))
    page.get_by_role("button", name="Character 3 acts earlier").click()
    page.get_by_role("button", name="Remove Character 1").click()
    shows(page, chance := win("classic", party=[15, 14]))

    page.get_by_role("button", name="Keep for other scenes").click()
    page.locator("#party-text").press_sequentially("Bob=5\n")
    shows(page, win("classic", party=[15, 14, 5]))
    field(page, "Name of character 1").evaluate(PASTE, "Ann\n11\n")
    shows(page, win("classic", party=[11, 14, 5]))
    field(page, "Use a kept party").select_option(index=1)
    shows(page, chance)


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_a_skill_that_the_party_lacks_is_added_on_a_phone(visit):
    page = visit(link(SCENE, view="scene"), **PHONE)
    expect(page.get_by_role("button", name="Make it 75%")).to_be_in_viewport()
    field(page, "Add a skill to obstacle 1").select_option("Another skill…")
    expect(field(page, "A new skill")).to_be_focused()
    page.keyboard.type("Animal Handling\n")
    expect(field(page, "Fighter, Animal Handling")).to_be_focused()
    field(page, "A new skill").press_sequentially("sea lore\n")
    expect(page.locator(".party tr:last-child input").first).to_be_focused()
    tab(page, "Scene")
    field(page, "Add a skill to obstacle 1").select_option(label="Sea Lore")
    expect(field(page, "Sea Lore DC at obstacle 1")).to_be_visible()


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_a_name_that_passes_through_anothers_keeps_its_own_spend(visit, tmp_path):
    spends = "".join(f'[[spend]]\nname = "Of {who}"\nwho = "{who}"\ngives = "pass"\n' for who in ("Ann", "Bo"))
    page = visit(link(f'party = "Ann=3, Bo=5"\n{SCENE}{spends}', view="party"))
    field(page, "Name of character 1").select_text()
    page.keyboard.type("Bob")
    expect(field(page, "Bob, Modifier")).to_be_visible()
    owners = [each["who"] for each in tomllib.loads(saved_scene(page, tmp_path).read_text("utf-8"))["spend"]]
    assert owners == [["Bob"], "Bo"]


def test_a_pdf_sheet_joins_and_is_amended_as_the_page_advises(visit):
    page = visit("challenge=classic&set.skills=arcana&view=party", **PHONE)
    expect(page.get_by_role("button", name="Choose files")).to_be_in_viewport()
    page.get_by_text("How do I get the file?").click()
    expect(page.get_by_text("Export to PDF")).to_be_visible()
    page.locator("#party-files").set_input_files({"name": "bo.pdf", "mimeType": "", "buffer": form(BEYOND)})
    expect(field(page, "Bo, Sleight of Hand")).to_have_value("8")
    expect(page.locator("#remarks")).to_contain_text(re.compile(r"Not counted: .*\(Bo\)"))
    page.locator("#party-text").press_sequentially("Bo: nature=4\n")
    expect(field(page, "Bo, Nature")).to_have_value("4")
    page.locator(".sheet").evaluate("sheet => { sheet.scrollIntoView(); sheet.scrollTop = sheet.scrollHeight }")
    expect(field(page, "Bo, Level")).not_to_be_in_viewport()
    expect(field(page, "Name of character 1")).to_be_in_viewport(ratio=0.9)


def test_files_join_one_at_a_time_and_their_names_stay_text(visit):
    page, name = visit("challenge=classic"), "<img src=x onerror=alert(1)>"
    drop(page, ("a.csv", f"name,modifier\n{name},9\n"), ("a.csv", "name,modifier\nZoë,4\n"))
    expect(names(page)).to_have_count(2)
    drop(page, ("b.csv", "name,str,arcana\nAnn,18,3"))
    expect(page.locator("#notes")).to_contain_text("Ann's str is 18")
    sheet = "name,modifier\nAnn,12\n".encode("utf-16")
    page.locator("#party-files").set_input_files({"name": "c.csv", "mimeType": "text/csv", "buffer": sheet})
    shows(page, win("classic", party=[9, 4, 12]))
    expect(page.locator("#notes p")).to_have_text("Joined the party: Ann.")
    tab(page, "Odds")
    expect(page.locator("#details")).to_contain_text(name)
    assert page.locator("img[src=x]").count() == 0


def test_a_skill_sheet_brings_skills_to_pick(visit):
    sheet = "sheet.csv", "Name;Arcana;Nature;Heal\nAnn;9;2;20\nZoë;1;7;20\n"
    page = visit("challenge=stalker0")
    drop(page, sheet)
    page.locator("#answer").get_by_role("button", name="Arcana").click()
    expect(page.locator(".error:visible")).to_have_count(0)
    page.locator("#party").get_by_role("button", name="Nature", exact=True).click()
    party = [{"name": "Ann", "arcana": 9, "nature": 2}, {"name": "Zoë", "arcana": 1, "nature": 7}]
    shows(page, win("stalker0", party=party, skills="arcana,nature"))

    page = visit()
    drop(page, sheet)
    page.get_by_role("button", name="Pick their skills").click()
    expect(page.locator(".error:visible")).to_have_count(0)
    page.locator("select.unknown").first.select_option("heal")
    expect(page.locator(".obstacle").first).to_contain_text("Heal")


def test_a_scene_is_dropped_with_the_party_that_it_names(visit):
    page = visit("challenge=classic")
    drop(
        page,
        ("ours.csv", "name,modifier\nAnn,12"),
        ("scene.toml", 'format = 1\nextends = "classic"\nparty = "ours.csv"'),
    )
    shows(page, win("classic", party=[12]))


def test_a_number_that_an_export_left_unknown_is_given_in_the_grid(visit):
    page = visit("challenge=classic&set.skills=arcana")
    drop(page, ("ann.csv", "name,arcana,nature\nAnn,? a feat adds to it,3\n"))
    expect(page.locator("#party")).to_contain_text("a feat adds to it")
    field(page, "Ann, Arcana").fill("13")
    shows(page, percent_in_full(ms.challenge("classic", party=[13]).solve().win))
