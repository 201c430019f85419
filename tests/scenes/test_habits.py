"""The orders of play, who Helps, and the settings of an edition."""

from fractions import Fraction as F

import pytest

import markov_skill as ms
from markov_skill.diagnostics.help import helping_in
from markov_skill.language import Text, load
from markov_skill.language.library import starter_for
from tests.language.helpers import figures, rule
from tests.scenes.random_scenes import GAMES, random_scene, rises
from tests.scenes.support import WALL, obstacle, scene
from tests.systems.test_against_simulator import assert_agrees

EITHER = '[[obstacle]]\nname = "Wall"\nneeds = {}\nskills = {{ athletics = 15, stealth = 15 }}\n'


def person(name, athletics, stealth, proficient):
    skills = f"{{ athletics = {athletics}, stealth = {stealth} }}"
    return f'[[character]]\nname = "{name}"\nskills = {skills}\nproficient = "{proficient}"\n'


def win(game, body=WALL, party="", play="typical", **settings):
    return figures(scene(game, body, party, **settings), play)["win"]


def p(modifier):
    return F(6 + modifier, 20)


def helped(modifier):
    return 1 - (1 - p(modifier)) ** 2


def test_in_a_fixed_order_he_helps_the_next_who_is_two_better():
    assert win("5e", party="[3, 5]", failures=1) == helped(5)
    assert win("5e", party="[3, 4, 9]", failures=1) == p(3)


def test_a_free_order_sends_the_best_suited_and_before_him_the_weakest():
    assert win("5e", party="[3, 9, 5]", failures=1, order="free", help=False) == p(9)
    two = obstacle("Wall", 15, needs=2)
    assert win("5e", two, "[5, 9, 3]", failures=1, order="free") == helped(9) * p(5)


def test_where_anyone_may_act_the_best_goes_again_and_each_roll_is_a_round():
    found = figures(scene("5e", obstacle("Wall", 15, needs=2), "[5, 9, 3]", failures=1, order="anyone"))
    assert found["win"] == helped(9) ** 2
    assert found["rounds"] == found["checks"] == 1 + helped(9)


def test_where_anyone_may_act_one_who_is_out_leaves_the_round_to_another():
    out = WALL + rule("turn start", "skip", "position == 2")
    found = figures(scene("5e", out, "[5, 9]", failures=1, order="anyone", help=False))
    assert (found["win"], found["rounds"]) == (p(5), 1)


def test_nobody_helps_when_time_is_short():
    assert win("5e", party="[0, 9]", failures=1, max_rounds=1) == p(0)
    assert win("5e", party="[0, 9, 0]", failures=1, max_rounds=1) == helped(9)


def test_only_the_proficient_help_under_2024():
    party = person("Ann", 0, 0, "stealth") + person("Bo", 9, 1, "athletics") + EITHER.format(1)
    assert win("5e", party, failures=1) == p(0)
    assert win("5e", party, failures=1, edition=2014) == win("5e", party, failures=1, helpers="anyone") == helped(9)
    assert win("5e", party, play="optimal", failures=1) == p(9)  # her Help is of no use, but it passes her turn


def test_one_who_can_neither_roll_nor_help_the_very_skill_passes():
    wall = person("Ann", 0, 0, "stealth") + person("Bo", 9, 1, "athletics") + WALL
    assert win("5e", wall, failures=1, proficient_only=True) == p(9)
    assert win("5e", wall, failures=1, proficient_only=True, helpers="anyone") == helped(9)


def test_a_party_with_nobody_proficient_is_stuck():
    assert figures(scene("5e", person("Ann", 9, 0, "stealth") + WALL, "", proficient_only=True))["loss"] == 1


def test_guidance_can_be_banned():
    cleric = person("Ann", 3, 0, "stealth") + 'traits = "guidance"\n' + WALL
    assert (win("5e", cleric, failures=1), win("5e", cleric, failures=1, guidance=False)) == (F(23, 40), p(3))


@pytest.mark.parametrize("game", ["5e", "classic"])
def test_a_goal_wins_early_and_the_last_obstacle_short_of_it_loses(game):
    walls = WALL + obstacle("Door", 15, needs=2)
    assert win(game, walls, "[3]", failures=1, goal=2) == p(3) ** 2
    assert win(game, walls, "[3]", failures=9, goal=4) == 0


@pytest.mark.parametrize("game", ["pf2e-chase", "victory-points"])
def test_pathfinders_games_take_a_goal(game):
    wall = obstacle("Wall", 15, needs=50)
    assert win(game, wall, "[40]") == 0 < win(game, wall, "[40]", goal=2)


def test_no_skill_twice_running():
    ann = person("Ann", 9, 2, "stealth")
    assert win("5e", ann + EITHER.format(3), failures=1, skill_limit="not twice running") == p(9) * p(2) * p(9)


def test_a_fleeing_party_gets_away_three_obstacles_ahead():
    road = "".join(obstacle(f"Street {number}", -30) for number in range(3)) + obstacle("Cliff", 90)
    assert win("pf2e-chase", road, "[0, 0, 0]") == 1
    assert win("pf2e-chase", road, "[0, 0, 0]", escape=0) == win("pf2e-chase", road, "[0, 0, 0]", escape=4) == 0


def test_in_a_chase_he_aids_only_one_who_is_far_better():
    """A turn is worth about half a point, and Aid a tenth of one."""
    assert win("pf2e-chase", party="[5, 10]", aid=True) == win("pf2e-chase", party="[5, 10]")
    assert win("pf2e-chase", party="[5, 10]", aid=True, aid_gap=2) < win("pf2e-chase", party="[5, 10]")


def test_whoever_cannot_roll_in_a_chase_costs_a_point():
    runner = '[[character]]\nname = "{}"\nskills = {{ athletics = 40 }}\n'
    party = runner.format("Ann") + '[[character]]\nname = "Bo"\nskills = { stealth = 0 }\n' + runner.format("Cy")
    wall = obstacle("Wall", 15, needs=4)  # each earns 2, but for a natural 1
    assert win("pf2e-chase", party + wall, order="fixed") == 0
    assert win("pf2e-chase", party + wall) == F(19, 20) ** 2


@pytest.mark.parametrize("game", ["5e", "pf2e-chase"])
def test_the_default_scenes_and_the_starters_are_won_about_three_times_in_four(game):
    for source in (game, Text(starter_for(game))):
        assert 0.72 < figures(load(source))["win"] < 0.78


def test_the_rules_say_why_nobody_can_help():
    apart = person("Ann", 0, 0, "stealth") + person("Bo", 9, 1, "athletics")
    helping = helping_in(scene("5e", apart + WALL, "", proficient_only=True))
    assert "helpers=anyone" in helping.why_nobody and helping.without is None
    helping = helping_in(scene("5e", apart + WALL, "", edition=2014))
    assert not helping.why_nobody and helping.without.values()["help"] is False
    assert "no proficient column" in helping_in(scene("5e", party="[1, 2]")).notes[0]
    assert [helping_in(scene(game)) for game in ("pf2e-chase", "classic")] == [None, None]
    assert [helping_in(scene(game, aid=True)).name for game in ("pf2e-chase", "classic")] == ["Aid", "Aid Another"]


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))])
def test_a_harder_scene_is_not_won_more_often(game, seed):
    """A longer obstacle shifts whose turn it is, and one skill's DC who is best suited, so those can go either way."""
    found = rises(random_scene(game, seed), by_skill=False)
    assert max(found[kind] for kind in found if kind != "needs") <= 0
    assert found["needs"] < 0.05


@pytest.mark.slow
@pytest.mark.parametrize("order", ["fixed", "free", "anyone"])
@pytest.mark.parametrize("play", ["typical", "optimal"])
def test_the_simulator_agrees(order, play):
    party = person("Ann", 0, 4, "athletics") + person("Bo", 6, 1, "athletics") + person("Cy", 1, 1, "stealth")
    setup = scene("5e", party + EITHER.format(3), "", order=order, skill_limit="not twice running", max_rounds=4)
    assert_agrees(setup, play)


def test_the_answer_is_the_same_from_a_table_of_all_dcs():
    challenge = ms.challenge("5e", order="free")
    table = challenge.table("dc_shift=-1..1", "failures=3").to_json()
    for shift in (-1, 0, 1):
        assert f'"{challenge.with_settings(dc_shift=shift).solve("typical").win.exact}"' in table
