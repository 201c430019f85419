"""What is on the screen is what is kept, printed and saved, and every change can be undone."""

import json
import re
from io import BytesIO
from pathlib import Path

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.questions.test_handout import SCENE as CROWDED
from tests.web.pages import PHONE, double_tap, drop, field, link, saved, saved_scene, shows, tab, win
from tests.web.test_edits import SCENE

THREE = SCENE + '\n[[obstacle]]\nname = "Moat"\nskills = { athletics = 19 }\n'


def come_back(page, address):
    context = page.context
    page.close()
    (page := context.new_page()).goto(address)
    return page


def test_a_card_is_used_once_and_its_dcs_are_everywhere(visit, tmp_path):
    page = visit(link(THREE, target="90%"))
    promised = page.locator(".choice.best strong").inner_text()
    double_tap(page.locator(".choice.best"))
    shows(page, promised)
    text = saved_scene(page, tmp_path).read_text("utf-8")
    dc = re.search(r"athletics = (\d+)", text)[1]
    assert "dc_shift" not in text and dc != "14"
    tab(page, "Scene")
    expect(field(page, "Athletics DC at obstacle 1")).to_have_value(dc)
    page.keyboard.press("Control+z")
    expect(field(page, "Athletics DC at obstacle 1")).to_have_value("14")


def test_a_double_tap_removes_one_and_undo_outlasts_the_tab(visit, address):
    page = visit(link(THREE, view="scene"))
    double_tap(page.get_by_role("button", name="Remove obstacle 1"))
    expect(page.locator("#notes")).to_contain_text("Removed “Wall”")
    tab(page, "Party")
    names = ".party [scope=col] input"
    double_tap(page.locator(".party [scope=col]").first.get_by_role("button", name="Remove"))
    expect(page.locator(names)).to_have_count(3)
    page.go_back()
    expect(page.locator(names)).to_have_count(4)

    page = come_back(page, address)
    expect(page.locator(names)).to_have_count(4)
    page.locator("#redo").click()
    expect(page.locator(names)).to_have_count(3)
    tab(page, "Scene")
    expect(page.locator(".obstacle")).to_have_count(2)
    page.locator("#undo").click()
    page.locator("#undo").click()
    expect(page.locator(".obstacle")).to_have_count(3)


def test_the_play_is_saved_with_the_scene(visit, tmp_path):
    page = visit("challenge=stalker0&set.complexity=1&view=scene")
    page.get_by_label("Optimal").check()
    shows(page, best := win("stalker0", complexity=1, play="optimal"))
    assert win(saved_scene(page, tmp_path)) == best != win("stalker0", complexity=1)


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_save_and_print_wait_for_a_change(visit):
    page, held = visit(link(SCENE, view="scene")), []
    page.evaluate("window.print = () => (window.printed = document.getElementById('handout').innerText); 0")
    page.route("**/ask/edit", lambda route: held.append(route), times=1)
    with page.expect_request("**/ask/edit"):
        field(page, "Arcana DC at obstacle 2").fill("27")
    tab(page, "Handout")
    expect(page.locator("#handout")).to_contain_text("Door")
    with page.expect_download() as download:
        page.locator("#print").click()
        page.locator("#save").click()
        held[0].continue_()
    assert "arcana = 27" in Path(download.value.path()).read_text("utf-8")
    assert "27" in page.wait_for_function("() => window.printed").json_value()
    page.get_by_label("For the players").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="HTML").click()
    assert download.value.suggested_filename == "players-handout.html"


@pytest.mark.parametrize("address", ["served"], indirect=True)
@pytest.mark.parametrize("size", [4, 7])
def test_the_handout_of_four_obstacles_is_printed_on_one_page(visit, size):
    page = visit(link(CROWDED, view="handout", **{"set.party_size": size}), color_scheme="dark")
    expect(page.locator(".handout-cards > div")).to_have_count(4)
    for paper in ("A4", "Letter"):
        margin = dict.fromkeys(("top", "right", "bottom", "left"), "0.4in")
        (sheet,) = PdfReader(BytesIO(page.pdf(format=paper, margin=margin))).pages
        assert "The old vent" in sheet.extract_text()
        assert not re.search("Print|Download|Next:|Undo|Make it", sheet.extract_text())


def test_an_unreadable_file_is_saved_under_its_own_name(visit):
    def name_saved():
        with page.expect_download() as download:
            page.locator("#save").click()
        return download.value.suggested_filename

    page = visit(link(mine := f'title = "Mine"\n{SCENE}', view="editor"))
    expect(page).to_have_title(re.compile("Mine"))
    assert name_saved() == "mine.toml"
    page.locator("#file").press("Control+End")
    page.keyboard.type('a = "')
    drop(page, ("other.txt", f'title = "Other"\n{SCENE}'))
    expect(page).to_have_title(re.compile("Other"))
    page.go_back()
    expect(page.locator("#file")).to_have_value(f'{mine}a = "')
    assert name_saved() == "mine.toml"


def test_a_refused_file_is_told_of_on_the_screen_and_the_others_join(visit):
    page = visit(link(SCENE, view="party"), **PHONE)
    page.get_by_role("button", name="Keep for other scenes").scroll_into_view_if_needed()
    drop(page, ("bad.csv", "name,str,arcana\nCy,18,3"), ("ann.csv", "name,modifier\nAnn,9"))
    expect(page.locator("#notes .wrong")).to_be_in_viewport(ratio=1)
    expect(field(page, "Name of character 1")).to_have_value("Ann")


def test_a_scene_is_dropped_with_the_files_that_it_builds_on(visit):
    page, rule = visit("challenge=pools"), '[[rule]]\nwhen = "before roll"\ndo = "bonus += 2"\n'
    drop(page, ("top.toml", 'format = 1\nextends = "base.toml"\nwith = ["plus.toml"]\nset = { dc = 17 }\n'))
    expect(page.locator("#answer")).to_contain_text("builds on base.toml")
    drop(page, ("base.toml", 'format = 1\nextends = "classic"\nparty = [9]\n'), ("plus.toml", f"format = 1\n{rule}"))
    shows(page, win("classic", party=[9], dc=15))


def test_what_the_second_release_kept_opens_and_can_be_saved_and_restored(visit, address, tmp_path):
    stored = json.loads((Path(__file__).parent / "released_storage.json").read_text("utf-8"))
    page = visit(f"{address}manual/index.html")
    page.evaluate("stored => Object.assign(localStorage, stored)", stored)
    page.goto(address)
    expect(page.locator(".story")).to_contain_text("Acrobatics")
    tab(page, "Game")
    expect(page.locator("#protection")).to_contain_text("seven days")
    backup = saved(page, page.get_by_role("button", name="Save all")).read_text("utf-8")

    page = visit("challenge=pools")
    for restored in (3, 0):
        drop(page, ("all.json", backup))
        expect(page.locator("#notes")).to_contain_text(f"Scenes restored: {restored}.")
    expect(page.locator(".kept b")).to_have_text(["Our vault", "The river", "The bridge"])
    page.locator(".kept .tile", has_text="The river").click()
    shows(page, "92.8%")
    tab(page, "Party")
    expect(field(page, "Use a kept party")).to_contain_text("Zoë, Ann")


def test_a_link_fits_a_chat_message_and_one_that_is_cut_says_so(visit):
    page = visit("challenge=5e&view=scene", permissions=["clipboard-read", "clipboard-write"])
    field(page, "Title").fill("Zoë's")
    page.locator("#copy").click()
    expect(page.locator("#notes")).to_contain_text("copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert len(copied) < 2000
    expect(field(visit(copied), "Title")).to_have_value("Zoë's")
    expect(visit(copied[:-40]).locator("#notes")).to_contain_text("cut short")


@pytest.mark.parametrize("address", ["served"], indirect=True)
def test_printing_before_the_handout_is_ready_gives_no_blank_sheet(visit):
    page, held = visit(link(SCENE, view="scene")), []
    page.evaluate(
        "window.printed = []; window.print = () => printed.push(document.getElementById('handout').innerText); 0"
    )
    page.route("**/ask/handout", lambda route: held.append(route), times=1)
    with page.expect_request("**/ask/handout"):
        tab(page, "Handout")
    assert "not ready" in PdfReader(BytesIO(page.pdf())).pages[0].extract_text()
    page.keyboard.press("Control+p")
    page.keyboard.press("Control+p")
    held[0].continue_()
    (printed,) = page.wait_for_function("() => printed.length && printed").json_value()
    assert "Door" in printed
    assert "not ready" not in PdfReader(BytesIO(page.pdf())).pages[0].extract_text()
