"""What the form does to the file."""

import json
import re
import tomllib

import pytest

import markov_skill as ms
from markov_skill import language
from markov_skill.errors import InputError
from markov_skill.language.library import starter_for
from markov_skill.web.manual import DOCS, manual
from markov_skill.web.site import WEB
from tests.web.requests import CLASSIC, ask, edited, joining, replied

SCENE = """format = 1
extends = "5e"

[[obstacle]]
name = "Wall"
skills = { athletics = 14, stealth = 15 }

[[obstacle]]
name = "Door"
needs = 2
skills = { arcana = 16 }
"""
SCENES = [starter for starter in ask("starters")["starters"] if starter["game"] != "basic"]
OWN_DC = '[[action]]\nname = "Pray"\nskills = "religion"\ndc = 12\ntypical = "round == 1"\n'


def boxes(file):
    return [[skill["dc"] for skill in row["skills"]] for row in ask("form", file=file)["obstacles"]["rows"]]


def party_of(file):
    return {each.name: each for each in language.load(language.Text(file)).build().party}


def chance(file, **settings):
    return ms.challenge(file, **settings).solve("typical").win


def test_a_card_writes_the_real_dcs():
    settings = {"dc_shift": -4, "dc_shift_2": 1, "needs_1": 3}
    file = edited(SCENE, {"adopt": settings})
    assert file == SCENE.replace("14, stealth = 15 }", "10, stealth = 11 }\nneeds = 3").replace("16", "13")
    assert chance(file) == chance(SCENE, **settings)


@pytest.mark.parametrize("scene", [SCENE + OWN_DC, SCENE.replace("16", '"dc + 1"')])
def test_a_shift_that_cannot_be_written_in_still_shows_and_is_not_added_twice(scene):
    file = edited(scene, {"adopt": {"dc_shift": -4}})
    assert boxes(file) == [["10", "11"], ["12"]] and chance(file) == chance(scene, dc_shift=-4)
    assert boxes(edited(file, {"dc": ["obstacle", 0, "skills", "stealth"], "value": 13})) == [["10", "13"], ["12"]]


def test_a_setting_of_one_obstacle_moves_with_it():
    file = edited(SCENE, {"set": "dc_shift_2", "value": 2}, {"move": ["obstacle"], "name": "Door", "from": 1, "to": 0})
    assert boxes(file) == [["18"], ["14", "15"]]


@pytest.mark.parametrize(
    "change",
    [
        {"remove": ["obstacle"], "name": "Wall", "from": 0},
        {"move": ["obstacle"], "name": "Wall", "from": 0, "to": 1},
        {"add": ["obstacle"], "value": {"name": "Moat", "skills": {"athletics": 12}}},
        {"dc": ["obstacle", 0, "skills", "stealth"], "value": 9},
        {"rule": "criticals", "on": True},
        {"typed": "Bob=5"},
        {"include": OWN_DC},
        joining(("ann.csv", "name,modifier\nAnn,9\n")),
    ],
)
def test_a_change_that_arrives_twice_is_made_once(change):
    assert SCENE != edited(SCENE, change) == edited(SCENE, change, change)


def test_the_last_obstacle_takes_its_list_along():
    file = edited(SCENE, *({"remove": ["obstacle"], "name": name, "from": 0} for name in ("Wall", "Door")))
    assert tomllib.loads(file) == {"format": 1, "extends": "5e"}
    moat = {"name": "Moat", "skills": {"athletics": 12}}
    assert boxes(edited(file + "obstacle = []\n", {"add": ["obstacle"], "value": moat})) == [["12"]]


def test_what_is_typed_joins_or_amends_the_party():
    before = party_of(SCENE)
    party = party_of(edited(SCENE, {"typed": "Bob=5"}, {"typed": "Wizard: nature=4"}))
    assert [*party] == [*before, "Bob"] and party["Wizard"].modifier("nature") == 4
    assert party["Wizard"].modifier("arcana") == before["Wizard"].modifier("arcana")
    assert [each.flat for each in party_of(edited(SCENE, {"typed": "Bob=5"}, {"typed": "9, 7"})).values()] == [9, 7]


def test_a_bad_file_stops_no_other_and_a_known_character_is_renewed():
    file = edited(CLASSIC, joining(("a.csv", "name,modifier\nAnn,9\nBo,2\n")))
    drop = joining(("bad.csv", "name,str,arcana\nCy,18,3"), ("ann.csv", "name,modifier\nann,11\n"), ("c.csv", "4"))
    made = ask("edit", file=file, changes=[drop])
    assert [each.flat for each in party_of(made["file"]).values()] == [11, 2, 4]
    assert made["notes"] == ["Brought up to date: ann."] and "bad.csv" in made["refusals"][0]


def test_a_party_that_comes_along_is_named_and_can_be_left_behind():
    carry = {"carry": edited(CLASSIC, joining(("a.csv", "name,modifier\nAnn,9\nBo,2\n"))), "aside": ""}
    assert ask("edit", challenge="5e", changes=[carry])["carried"] == "Your party came along: Ann and Bo."
    assert ask("edit", challenge="5e", changes=[carry | {"with_party": False}]) == ask("edit", challenge="5e")


def test_a_scene_is_given_its_party_files_in_any_order():
    file = CLASSIC + 'party = ["pcs/a.csv", "b.csv", "Bo: modifier=3"]\n'
    a, b = ("a.csv", "name,modifier\nAnn,9\n"), ("B.CSV", "name,modifier\nBo,2\n")
    assert ask("form", file=edited(file, joining(b)))["party"]["missing"] == ["pcs/a.csv"]
    for changes in ([joining(b, a)], [joining(b), joining(a)]):
        assert [(name, each.flat) for name, each in party_of(edited(file, *changes)).items()] == [("Ann", 9), ("Bo", 3)]


def test_a_rule_that_was_set_aside_comes_back_with_its_settings():
    file = CLASSIC + 'play = "optimal"\nwith = ["rising-dc"]\n'
    (setting,) = language.house_rule("rising-dc").parameters()
    file = edited(file, {"set": setting, "value": 3})
    away = ask("edit", challenge="pools", changes=[{"carry": file, "aside": ""}])
    assert "rising" not in away["file"]
    back = ask("edit", challenge="classic", changes=[{"carry": away["file"], "aside": away["aside"]}])
    assert tomllib.loads(back["file"]).items() >= tomllib.loads(file).items() and not back["aside"]


EXAMPLES = dict(re.findall(r'"(.+?)": `(.+?)`', (WEB / "static/views/examples.js").read_text("utf-8"), re.DOTALL))


@pytest.mark.slow
@pytest.mark.parametrize("starter", ask("starters")["starters"], ids=lambda starter: starter["title"])
def test_every_example_of_the_editor_fits_every_starter(starter):
    assert len(EXAMPLES) > 5
    for name, example in EXAMPLES.items():
        file = edited(starter["file"], {"include": example})
        event = replied("claims" if "[[claim]]" in example else "solve", file=file)
        assert "answer" in event, (name, event)


@pytest.mark.slow
@pytest.mark.parametrize("page", [path for path in sorted(DOCS.rglob("*.md")) if "```toml" in path.read_text("utf-8")])
def test_every_example_of_the_manual_opens_with_the_commands_odds(page, tmp_path):
    whole = json.loads(manual()["examples.json"])
    for name, text in re.findall(r'```\w+ title="(.+?)"\n(.*?)```', page.read_text("utf-8"), re.DOTALL):
        (path := tmp_path / name).write_text(text, "utf-8")
        if name.endswith(".toml") and name != "typo.toml":
            given = ms.challenge(path) if "extends" in tomllib.loads(text) else ms.challenge("classic", rules=path)
            assert ask("solve", file=whole[text.strip()])["lead"] == given.solve().to_page()["lead"], name


def tables_in(value):
    """Every table of a form that offers keys."""
    if isinstance(value, dict) and "offers" in value:
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from tables_in(each)


def with_every_section(file):
    changes = []
    for section in ask("form", file=file)["sections"]:
        if not section["rows"]:
            added = [{"add": section["path"], "value": first} for first in section["first"]]
            changes += added or [{"put": section["path"], "value": section["new"]}]
    return edited(file, *changes)


@pytest.mark.slow
@pytest.mark.parametrize("starter", ask("starters")["starters"], ids=lambda starter: starter["title"])
def test_whatever_the_form_offers_gives_a_file_that_runs(starter):
    file, tried = with_every_section(starter["file"]), set()
    for table in tables_in(ask("form", file=file)):
        for offer in table["offers"]:
            if (kind := tuple(key for key in offer["changes"][-1]["put"] if isinstance(key, str))) not in tried:
                tried.add(kind)
                changed = edited(file, *offer["changes"])
                assert changed != file, offer
                try:
                    language.load(language.Text(changed)).checked().variables()
                except InputError as error:  # a group check, where the starter has a sure success to spend
                    assert offer["key"] == "group" and 'Write gives = "pass"' in str(error)
    assert len(tried) > 20


def test_what_takes_dice_or_words_is_not_stepped_as_a_number():
    file = f'on_miss = {{ damage = "1d6" }}\nspend = [{{ name = "Luck", gives = "pass", uses = 2 }}]\n{SCENE}'
    fields = [field for each in ask("form", file=file)["sections"] for row in each["rows"] for field in row["fields"]]
    assert {each["key"]: each["kind"] for each in fields} == {"damage": "amount", "gives": "amount", "uses": "whole"}


def test_ways_are_added_moved_and_removed():
    way = {"name": "Tunnel", "skills": {"survival": 11}}
    file = edited(SCENE, {"add": ["obstacle", 0, "way"], "value": way}, {"put": ["obstacle", 0, "text"], "value": "Hi"})
    first = {"name": "The first way", "skills": {"athletics": 14, "stealth": 15}}
    door = tomllib.loads(SCENE)["obstacle"][1]
    assert tomllib.loads(file)["obstacle"] == [{"name": "Wall", "text": "Hi", "way": [first, way]}, door]
    settings = {"first_way_1": 2, "dc_shift_1_2": 3, "dc_shift": -1, "needs_1_1": 2}
    written = edited(file, {"adopt": settings})
    assert "set" not in tomllib.loads(written) and chance(written) == chance(file, **settings)
    moved = edited(
        file,
        {"move": ["obstacle"], "name": "Wall", "from": 0, "to": 1},
        {"remove": ["obstacle", 1, "way"], "name": "The first way", "from": 0},
    )
    assert tomllib.loads(moved)["obstacle"] == [door, {"name": "Wall", "text": "Hi", "way": [way]}]


def test_a_consequence_becomes_a_table_to_roll_on_and_back():
    path = ["obstacle", 0, "on_miss"]
    file = edited(SCENE, {"put": [*path, "damage"], "value": "1d6"}, {"add": path, "value": {"counts_as": 2}})
    file = edited(file, {"put": [*path, 1, "costs", "gold"], "value": 3}, {"remove": path, "name": None, "from": 0})
    assert tomllib.loads(file)["obstacle"][0]["on_miss"] == [{"counts_as": 2, "costs": {"gold": 3}}]
    assert edited(file, {"remove": path, "name": None, "from": 0}) == SCENE


def test_what_rests_on_a_key_goes_with_it():
    def without(file, *path):
        return tomllib.loads(edited(file, {"put": ["obstacle", 0, *path], "value": None}))["obstacle"][0]

    miss = {"who": "everyone", "save": {"con": 13}, "half": True, "damage": "1d6", "raise_dcs": 1}
    file = edited(SCENE, {"put": ["obstacle", 0, "on_miss"], "value": miss})
    assert without(file, "on_miss", "damage")["on_miss"] == {"raise_dcs": 1}
    assert list(without(file, "on_miss", "save")["on_miss"]) == ["who", "damage", "raise_dcs"]
    file = starter_for("pf2e-influence")
    assert list(without(file, "discovery")) == ["name", "needs", "skills"]
    assert list(without(file, "skills", "crafting")) == ["name", "needs", "skills", "discovery", "weakness"]
    file = edited(file, {"put": ["obstacle", 0, "hidden"], "value": None})
    assert list(without(file, "skills", "diplomacy")) == ["name", "needs", "skills"]


def test_a_spend_goes_with_the_last_place_where_it_could_be_used():
    spends = [{"name": "Knock", "gives": "success", "at": at} for at in ("Door", ["Wall", "Door"])]
    file = edited(SCENE, {"put": ["spend"], "value": [spends[0], spends[1] | {"name": "Jump"}]})
    made = ask("edit", file=file, changes=[{"remove": ["obstacle"], "name": "Door", "from": 1}])
    assert tomllib.loads(made["file"])["spend"] == [{"name": "Jump", "gives": "success", "at": ["Wall"]}]
    assert made["notes"] == ["The spend “Knock” was only for “Door”, and goes too."]


@pytest.mark.slow
@pytest.mark.parametrize("starter", SCENES, ids=lambda starter: starter["name"])
def test_a_starter_is_fair_and_a_card_gives_it_the_chance_that_it_promised(starter):
    assert 0.67 < chance(file := starter["file"]).value < 0.8
    for settings in ({"dc_shift": -2}, {"dc_shift_1": 3, "extra_needs": -1}):
        assert chance(edited(file, {"adopt": settings})) == chance(file, **settings)


def test_the_bar_of_outcomes_is_whole_and_the_costs_are_told():
    file = edited(SCENE, {"add": ["outcome"], "value": {"name": "Clean", "won": True, "max_failures": 0}})
    odds = ask("solve", file=edited(file, {"put": ["on_miss"], "value": {"costs": {"gold": 10}}}))
    assert [each["name"] for each in odds["outcomes"]] == ["Clean", "None of these"]
    assert sum(each["value"] for each in odds["outcomes"]) == pytest.approx(1)
    assert re.fullmatch(r"On average, for the whole party: gold [\d.]+\.", odds["costs"])


def test_the_rest_of_the_file_follows_a_new_name():
    file = edited(
        with_every_section(SCENE), {"set": "aim", "value": "Flawless"}, {"put": ["spend", 0, "at"], "value": "Door"}
    )
    renamed = edited(file, {"rename": ["outcome", 0], "value": "Unseen"}, {"rename": ["obstacle", 1], "value": "Gate"})
    assert chance(renamed) == chance(file) and "Door" not in renamed and "Flawless" not in renamed
    assert "already" in replied("edit", file=file, changes=[{"rename": ["obstacle", 1], "value": "wall"}])["error"]
    assert "aim" not in edited(renamed, {"remove": ["outcome"], "name": "Unseen", "from": 0})


def test_the_heat_map_gives_the_colour_of_a_win_to_what_the_party_wants():
    sides = {"challenge": "classic", "rows": "dc=5,30", "columns": "complexity=1"}
    win, loss, checks = (ask("table", show=show, **sides) for show in ("win", "loss", "checks"))
    assert [row[0]["colour"] for row in loss["cells"]] == [row[0]["colour"] for row in win["cells"]]
    assert sorted(checks["key"], key=str) == sorted((row[0] for row in checks["cells"]), key=str)
