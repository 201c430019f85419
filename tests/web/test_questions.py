"""The page's requests, without a browser."""

import ast
import json
import re
from pathlib import Path

import pytest

import markov_skill as ms
from markov_skill import language
from markov_skill.limits import Effort
from markov_skill.parties.writing import rows_of
from markov_skill.registry import QUESTIONS
from markov_skill.web.manual import manual
from markov_skill.web.questions import PAGE_REQUESTS, reply
from tests.web.pages import COMMAND_LINE, FILE, win
from tests.web.requests import CLASSIC, ask, edited, joining, replied

PACKAGE = Path(ms.__file__).parent


def test_a_table_that_is_saved_as_json_holds_fractions():
    table = {"challenge": "stalker0", "play": "optimal", "rows": "dc_shift=1", "columns": "complexity=1"}
    assert json.loads(ask("download", what="table", suffix="json", **table)["content"])["cells"][0][0]["exact"]


@pytest.mark.slow_for("duke", "mountain", "pf2e")
@pytest.mark.parametrize("challenge", language.shipped().challenges)
def test_every_game_is_a_file_with_a_form_whose_own_values_change_nothing(challenge):
    file = ask("edit", challenge=challenge)["file"]
    form, odds = ask("form", file=file), ask("solve", file=file)
    assert form["game"] == challenge and form["party"]["sample"] and not form["party"]["needs_skills"]
    if "obstacle" not in file:
        assert odds["win"] == ask("solve", challenge=challenge)["win"]
    changes = [{"set": field["name"], "value": field["value"]} for field in form["fields"] if field["main"]]
    grid = [[cell["saved"] for cell in row] for row in form["party"]["rows"]]
    assert ask("solve", file=edited(file, *changes, {"grid": grid}))["win"] == odds["win"]
    assert not COMMAND_LINE.search(str([file, form, odds]))


@pytest.mark.parametrize(
    "settings", ["[set]\nDC = 12 # mine\n", "set = { dc = 12 } # mine\n", "set.dc = 12 # mine\nset.failures = 3"]
)
def test_a_change_keeps_the_rest_of_the_file(settings):
    file = f"# Top\n{CLASSIC}{settings}"
    assert edited(file, {"set": "dc", "value": 15}).strip() == file.replace("12", "15").strip()
    changed = edited(file, {"party": "Ann=9"}, {"rule": "momentum", "on": True}, {"set": "momentum", "value": 3})
    expected = ms.challenge("classic", party=[9], dc=12, rules="momentum", momentum=3).solve().to_page()["win"]
    assert ask("solve", file=changed)["win"] == expected and "# Top" in changed and "# mine" in changed
    assert "momentum" not in edited(changed, {"rule": "momentum", "on": False})


@pytest.mark.parametrize(
    "files",
    [
        [("a.csv", "name,arcana,mage_hand\nAnn,9,yes (at will)\n")],
        [("a.csv", "name,modifier\nAnn,9\n"), ("b.csv", 'name,arcana,nature\n"Bo ""\\, the Bold",3,4\n')],
        [("a.csv", "name,modifier\nNotes,9\nTotal 2,1\n")],
        [("a.csv", "9,9"), ("a.csv", "7")],
    ],
)
def test_dropped_files_give_the_commands_party_together_or_one_at_a_time(files, tmp_path):
    paths = [tmp_path / f"{place}.csv" for place in range(len(files))]
    for path, (_, text) in zip(paths, files, strict=True):
        path.write_text(text)
    party = ms.challenge("classic", party=paths).party
    for changes in ([joining(*files)], map(joining, files)):
        joined = language.load(language.Text(edited(CLASSIC, *changes))).build().party
        assert rows_of(joined) == rows_of(party) and [each.unread for each in joined] == [each.unread for each in party]


def test_new_keys_go_above_the_comments_on_what_follows():
    file = ask("edit", challenge="5e")["file"]
    changes = [{"set": "party_bonus", "value": 1}, {"put": ["obstacle", 0, "skills", "insight"], "value": 9}]
    there, back = ({"move": ["obstacle"], "name": "Past the guards", "from": 3 - to, "to": to} for to in (2, 1))
    lines = edited(file, *changes, there, back).split("\n")
    assert lines.pop(place := lines.index("party_bonus = 1")) and not lines[place - 1].startswith("#")
    assert "\n".join(lines).replace(", insight = 9 }", " }") == file


def test_the_comments_of_character_tables_outlast_the_grid():
    characters = (
        '[[character]]  # new\nname = "Ann #1"\n# ask her\nmodifier = 9  # with boots\n\n'
        "[[character]]\nname = 'Bo #2'\nmodifier = 7\n\n# The dials\n[set]\ndc = 12\n"
    )
    rows = [[cell["saved"] for cell in row] for row in ask("form", file=CLASSIC + characters)["party"]["rows"]]
    file = edited(CLASSIC + characters, {"grid": rows})
    assert file.endswith("\n# Ann #1: new\n# ask her\n# Ann #1: with boots\n# The dials\n[set]\ndc = 12\n")
    assert ask("solve", file=file)["lead"] == ask("solve", file=CLASSIC + characters)["lead"]


@pytest.mark.parametrize("name", ["Notes", "Total", "Level", "7"])
def test_a_name_in_the_grid_is_never_taken_for_a_heading(name):
    corner = ask("form", file=CLASSIC)["party"]["rows"][0][0]["saved"]
    file = edited(CLASSIC, {"grid": [[corner, "Ann", name], ["modifier", "9", "2"]]})
    assert ask("form", file=file)["party"]["rows"][0][2]["text"] == name
    assert ask("solve", file=file)["lead"]["figure"] == win("classic", party=[9, 2])


def test_a_scene_has_its_games_rules_in_brief_with_its_own_numbers():
    scene = 'format = 1\nextends = "fallcrest"\nset = { successes = 6, days = 4 }\n'
    assert "6 successes before 3 failures, by the end of day 4" in ask("form", file=scene)["about"][0]
    vault = next(each["file"] for each in ask("starters")["starters"] if each["game"] == "5e")
    assert ask("form", file=vault)["about"] == ask("form", challenge="5e")["about"]
    assert ask("form", file=FILE.format("bonus"))["about"][0].startswith("It builds on classic")


def test_no_message_names_a_file_that_the_page_does_not_show():
    party = 'party = """\nname,modifier,guidance\nAnn,9,yes (at will)\n"""\n'
    assert replied("solve", file='format = 1\nextends = "5e"\n' + party)["error"].startswith("Ann's guidance")
    unused = CLASSIC + '[[rule]]\nwhen = "success"\nif = "natural == 21"\ndo = "worth += 1"\n'
    assert ask("solve", file=unused)["warnings"][0].startswith("this challenge, line ")


def test_the_grid_keeps_a_mistake_where_it_was_typed():
    rows = [["stat", "Ann", 'Bo """\\'], ["nature", "x", "1"], ["arcana", "", "2"]]
    party = ask("form", file=edited(CLASSIC, {"grid": rows}))["party"]
    assert [[cell["saved"] for cell in row] for row in party["rows"]] == rows and "Ann's nature" in party["error"]


def test_a_scene_whose_party_is_a_file_takes_that_file():
    file = CLASSIC + 'party = "ours.csv"\n'
    assert "cannot be named" in ask("form", file=file)["party"]["error"]
    assert "party = [9, 7]" in edited(file, joining(("ours.csv", "9,7")))


def test_a_half_typed_party_is_not_told_of_headers():
    assert "'-' where a modifier should be" in replied("edit", file=CLASSIC, changes=[{"party": "11,9,-"}])["error"]


def test_the_form_is_there_while_the_file_is_wrong():
    file = FILE.format("bonsu") + '\n[set]\nlevel = 31\nfoo = 1\n[[obstacle]]\nname = "A"\nskills = { arcana = "x" }\n'
    form = ask("form", file=file)
    assert "from 1 to 30" in next(field["error"] for field in form["fields"] if field["name"] == "level")
    assert [stray["set"] for stray in form["strays"]] == ["foo"]
    assert form["obstacles"]["rows"][0]["skills"][0]["dc"] == "x"


def test_a_game_from_nothing_has_no_before():
    file = next(each["file"] for each in ask("starters")["starters"] if each["game"] == "basic")
    assert ask("before_and_after", file=file) == {"after": ask("solve", file=file)}


def test_a_setting_is_spelled_as_the_form_spells_it():
    file = CLASSIC + 'set = { dc_shift = 1 }\n[[claim]]\ntext = "Up"\nrises = { dc_shift = "-5..5" }\n'
    for question, options in (
        ("solve", {}),
        ("claims", {}),
        ("tune", {"want": ["win=70%..80%"], "vary": ["dc_shift"]}),
    ):
        answer = ask(question, file=file, **options)
        said = str({key: value for key, value in answer.items() if (question, key) != ("tune", "claims")})
        assert "DC shift" in said and "dc_shift=" not in said


def test_a_shift_is_labelled_with_its_dc():
    curve = ask("curve", challenge="stalker0", settings={"dc_shift": "1"})
    place = curve["settings"].index(curve["now"])
    assert (curve["labels"][place], curve["chances"][place]["text"]) == ("19", "69.2%")
    assert ask("table", challenge="stalker0", columns="level=1,11")["rows"]["title"] == "DC shift"


@pytest.mark.parametrize("question", [*QUESTIONS | PAGE_REQUESTS, "no-such"])
def test_a_malformed_question_is_refused(question):
    for body in (b"[", b"[]", b"\xff", b"[" * 100_000):
        assert "error" in reply(question, body, Effort())
    if question not in ("list", "words", "starters"):
        assert "error" in replied(question, challenge=1, files=[{"name": "a", "content": "x"}])


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"put": ["extends", "a", 3], "value": 1},
        {"put": ["obstacle", 9, "name"], "value": "x"},
        {"put": [["a"]], "value": 1},
        {"add": ["extends"], "value": {}},
        {"add": ["obstacle"], "value": {"name": None}},
        {"swap": "obstacle"},
        {"rule": "rule.toml", "on": True},
        {"join": [1]},
    ],
)
def test_a_malformed_change_is_refused(change):
    assert "error" in replied("edit", file=CLASSIC, changes=[change])


NOT_ON_THE_PAGE = re.compile(
    r"^(cli/|questions/asking/|questions/(advise|catalogue|characters|compare|diagram|export|formula|simulate)|symbolic/symbols|analysis/lumping)"
)
"""The command line, Python's own arguments, and the questions that the page does not ask."""


def test_no_message_that_the_page_can_show_speaks_of_the_command_line():
    """Every text in an error that is raised, and every shipped file."""
    texts = {path.name: path.read_text("utf-8") for path in PACKAGE.glob("library/[cs][ht]*/*.toml")}
    for path in PACKAGE.rglob("*.py"):
        if not NOT_ON_THE_PAGE.match(name := path.relative_to(PACKAGE).as_posix()) and name != "web/server.py":
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Call) and ast.unparse(node.func).lower().endswith("error"):
                    parts = (each.value for each in ast.walk(node) if isinstance(each, ast.Constant))
                    texts[f"{name}:{node.lineno}"] = " ".join(map(str, parts))
    texts["words"] = ask("words")["html"]
    assert len(texts) > 200
    assert [place for place, text in texts.items() if COMMAND_LINE.search(text)] == []


def test_every_link_in_the_manual_and_to_it_leads_somewhere():
    files = manual()
    links = [
        ((Path("/", name).parent / target).resolve().relative_to(Path("/").resolve()).as_posix(), name)
        for name, content in files.items()
        if name.endswith(".html")
        for target in re.findall(r'(?:href|src)="(?![./]+#)([^":#]+)["#]', content.decode().partition("<article")[2])
    ]
    for path in (*PACKAGE.glob("web/**/*.js"), PACKAGE / "web/static/index.html"):
        links += [(target, path.name) for target in re.findall(r'"manual/([^"#]+)', path.read_text("utf-8"))]
    assert len(links) > 40
    assert [link for link in links if link[0] not in files] == []
