"""What was stored under 0.2.0: games in play, and files with names that the games have taken since."""

import json
import pickle

import pytest

import markov_skill as ms
from markov_skill.language import Text, load
from markov_skill.language.library import EARLIER
from markov_skill.limits import Effort
from markov_skill.parties import pathbuilder
from markov_skill.web.request import Request
from tests.language.helpers import figures, rule
from tests.scenes.support import FILES, WALL, obstacle, scene

STORED = json.loads((FILES / "games-0.2.json").read_text())
"""Played at random with 0.2.0 itself."""
NEW_NAMES = [("5e", name) for name in ("goal", "edition", "helpers", "proficient_only", "guidance")]
NEW_NAMES += [("pf2e-chase", "escape"), ("pf2e-chase", "goal"), ("classic", "goal")]


@pytest.mark.slow_for("4", "5")
@pytest.mark.parametrize("stored", STORED, ids=range(len(STORED)))
def test_a_stored_game_is_replayed_as_it_was_played(stored):
    text = stored["file"]
    for game, earlier in EARLIER.items():
        text = text.replace(f'extends = "{game}"', f'extends = "{earlier}"')
    for game in stored["games"]:
        assert ms.challenge(Text(text)).play(game["moves"].split(" | ")).to_dict()["ending"] == game["ending"]


@pytest.mark.parametrize(
    ("kept", "moves", "notice"),
    [
        ("20 1 20 2 1", "20 1 no 20 2 1", ""),
        ("1 2", "1 no 2", ""),
        ("20 no 20", "20 20", ""),
        ("20 yes 20", "20", "This game opens after 1 of its 3 moves"),
    ],
)
def test_a_stored_game_that_met_a_mended_rule_opens(kept, moves, notice):
    """Under 0.2.0, a natural 1 that met the DC was not offered a reroll."""
    game = ms.challenge("classic", [9, 9], rules=["criticals", "rerolls"], dc=10).play(kept=kept.split())
    assert game.moves == moves.split()
    assert [each.partition(",")[0] for each in game.context.notices if "This game" in each] == [notice] * bool(notice)


def test_a_stored_lucky_death_save_is_not_asked_for_its_other_die():
    file = 'format = 1\nextends = "death-saves"\nwith = ["advantage"]\nset = { lucky = true }'
    request = Request(json.dumps({"file": file, "began_in": "0.2.0", "kept": ["15", "19", "19"]}), Effort())
    assert request.ask("play").ending == "win"


@pytest.mark.parametrize(("began_in", "hero_points"), [("", 1), ("0.2.0", 0)])
def test_a_stored_game_gains_no_hero_point_from_a_pathbuilder_export(began_in, hero_points):
    abilities = dict.fromkeys(("str", "dex", "con", "int", "wis", "cha"), 10)
    ranks = dict.fromkeys([*pathbuilder.SKILLS, "perception"], 0) | {"athletics": 2}
    build = {"name": "Ann", "level": 1, "abilities": abilities, "proficiencies": ranks}
    export = json.dumps({"success": True, "build": build}, indent=1)
    file = f"format = 1\nextends = 'pf2e-chase'\nparty = '''{export}'''\n{WALL}"
    (ann,) = load(Request(json.dumps({"file": file, "began_in": began_in}), Effort()).source).build().party
    assert (ann.count("hero_points"), ann.modifier("athletics")) == (hero_points, 3)


@pytest.mark.parametrize(("game", "name"), NEW_NAMES)
@pytest.mark.parametrize("table", ["parameters", "counters", "values"])
def test_a_files_own_name_outranks_a_new_setting(game, name, table):
    own = f"[{table}]\n{name} = 2\n" + rule("before roll", f"bonus += {name}")
    wall = obstacle("Wall", 15, needs=3)
    wanted = figures(scene(game, wall, "[3, 8]", party_bonus=2))
    assert figures(scene(game, own + wall, "[3, 8]")) == wanted
    assert figures(scene(game, wall, "[3, 8]", [Text("format = 1\n" + own)])) == wanted


def test_a_goal_that_a_file_has_set_is_still_its_own():
    own = 'set = { goal = 1 }\n[parameters]\ngoal = 5\n[[ending]]\nname = "win"\nif = "successes >= goal + 1"\n'
    setup = scene("5e", own + obstacle("Wall", 15, needs=9))
    assert figures(setup) == figures(scene("5e", obstacle("Wall", 15, needs=2)))
    assert figures(pickle.loads(pickle.dumps(setup))) == figures(setup)
    assert figures(setup.with_settings({"game_goal": 1})) == figures(scene("5e"))


def test_ones_own_game_keeps_its_goal_when_it_is_given_obstacles(tmp_path):
    game = 'format = 1\nextends = "basic"\nparty = [3]\nset = { goal = 2 }\n[parameters]\ngoal = 5\n'
    (tmp_path / "game.toml").write_text(game + '[[ending]]\nname = "loss"\nif = "failures > goal"\n')
    (tmp_path / "scene.toml").write_text('format = 1\nextends = "game.toml"\n' + WALL)
    assert figures(load(tmp_path / "scene.toml")) == figures(scene("5e"))
