"""The one order of a counted check: with obstacles and without, alone and as a group."""

import random
from fractions import Fraction as F

import pytest

import markov_skill as ms
from markov_skill.diagnostics.obstacles import approaches
from markov_skill.language import Text, shipped
from tests.language.helpers import figures, rule
from tests.scenes.support import FILES, obstacle, scene
from tests.systems.test_against_simulator import assert_agrees

WALL, DOOR = obstacle("Wall", 11), obstacle("Door", 11, needs=2)


def ending(name, condition, more=""):
    return f'[[ending]]\nname = "{name}"\nif = "{condition}"\n{more}\n'


def by_obstacle(game, body, party, settings=""):
    text = f'format = 1\nextends = "{game}"\nparty = {party}\nset = {{ {settings} }}\n{body}'
    return [(each.reached.exact, each.lost.exact) for each in ms.challenge(Text(text)).solve().obstacles]


def test_the_rules_after_a_check_run_even_if_it_wins_and_see_its_obstacle():
    body = 'tallies = ["minutes"]\n' + obstacle("Wall", 1) + obstacle("Door", 1)
    assert figures(scene("5e", body + rule("after check", "minutes += 10"), "[0]"))["minutes"] == 20
    assert figures(scene("5e", body + rule("after check", "minutes += 10 ** obstacle"), "[0]"))["minutes"] == 110


def test_a_groups_result_is_a_counted_check():
    body = 'tallies = ["wounds"]\n' + obstacle("Sneak", 11, group="true") + WALL + rule("failure", "wounds += 1")
    assert figures(scene("5e", body, "[0]", failures=1))["wounds"] == F(3, 4)
    plain = 'tallies = ["wounds"]\n' + rule("failure", "wounds += position")
    found = figures(scene("classic", plain, "[30, 0, 0]", group_checks="every", dc=11, successes=1, failures=1))
    assert found["wounds"] == F(1, 4) * 2  # it is the failure of the first who missed


def test_a_rule_about_the_dice_passes_over_a_groups_result():
    group = obstacle("Sneak", 11, needs=2, group="true")
    for rules in (["criticals"], ["success-at-a-cost"]):
        assert figures(scene("5e", group, "[0, 0]", rules, failures=1))["win"] == F(3, 4) ** 2


def test_a_pursuit_is_won_by_a_group_check_too():
    body = obstacle("Market", 5) + obstacle("Canal", 5, group="true") + obstacle("Gate", 5)
    assert by_obstacle("pf2e-chase", body, "[20, 20]", 'role = "pursuing"') == [(1, 0), (1, 0), (0, 0)]


def test_a_check_that_both_wins_and_loses_wins():
    assert figures(scene("classic", WALL, "[0]", ["success-at-a-cost"], failures=1))["win"] == F(3, 5)
    near_miss = rule("after check", "successes += 1", "missed and margin >= -2")
    assert figures(scene("5e", WALL + near_miss, "[0]", failures=1))["win"] == F(3, 5)
    endings = ending("loss", "failures >= 1") + ending("win", "successes >= 1")
    assert figures(scene("basic", near_miss + endings, "[0]", dc=11))["win"] == F(3, 5)


@pytest.mark.parametrize("effect", ["progress += 1", "progress = 1", "successes += 1"])
def test_progress_given_as_an_obstacle_is_cleared_goes_to_the_next(effect):
    assert figures(scene("5e", WALL + DOOR + rule("obstacle cleared", effect), "[0]"))["win"] == F(11, 16)


def test_a_head_start_can_clear_the_next_obstacle():
    assert figures(scene("5e", WALL + DOOR + rule("obstacle cleared", "progress += 2"), "[0]"))["win"] == F(7, 8)


def test_an_ending_at_the_last_obstacles_clearing_stands():
    body = WALL + ending("partial", "failures > 0", 'when = "obstacle cleared"')
    found = figures(scene("5e", body, "[0]"))
    assert (found["win"], found["partial"]) == (F(1, 2), F(3, 8))


def test_a_loss_is_booked_to_the_obstacle_whose_check_caused_it():
    moves_on = WALL + obstacle("Gate", 11) + rule("failure", "progress += 1")
    for game in ("5e", "classic"):
        assert by_obstacle(game, moves_on, "[0]", "failures = 1") == [(1, F(1, 2)), (F(1, 2), 0)]
    assert by_obstacle("5e", WALL + DOOR, "[0]", "max_rounds = 1") == [(1, F(1, 2)), (F(1, 2), F(1, 2))]


@pytest.mark.slow
def test_a_published_scene_does_not_reach_its_last_gate_after_it_has_ended():
    """The figure is for a party that goes by seat."""
    last = ms.challenge(FILES / "haunted-house.toml", order="fixed").solve(play="typical").obstacles[-1]
    assert (round(float(last.reached.exact), 3), last.lost.exact) == (0.265, 0)


def test_moving_every_dc_and_moving_the_only_obstacles_are_the_same():
    chase = scene("pf2e-chase", obstacle("Wall", 11, needs=2), "[0, 10]", aid=True)
    assert figures(chase.with_settings({"dc_shift": 3, "aid_dc": 12})) == figures(
        chase.with_settings({"dc_shift_1": 3})
    )


def test_a_forbidden_skill_is_not_recommended():
    wall = '[[obstacle]]\nname = "Wall"\nskills = { stealth = 15, athletics = 15 }\n'
    (found,) = approaches(
        scene("5e", wall + rule("skill choice", "forbid", "name == 'Rogue' and skill == 'stealth'"), "")
    )
    assert found.best_of("Rogue").skill == "athletics"
    assert found.best_at("stealth").character != "Rogue"


# Any plain game is the same game as one obstacle.

EVENTS = {
    "result": ["passed = true", "passed = false", "worth = 2", "worth = 0"],
    "success": ["worth += 1", "go again"],
    "failure": ["worth += 1", "end round"],
    "after check": ["go again"],
    "turn start": ["skip"],
    "turn end": [],
    "round start": [],
    "round end": [],
}
ANYWHERE = [
    "successes += 1", "successes -= 1", "failures += 1", "successes += 1, failures += 1", "toll += 1", "end loss",
    "end partial", "toll += 1 + failures", "for everyone: if not check(11) then toll += 1",
]  # fmt: skip


def random_rules(luck):
    text = ""
    for _ in range(luck.randint(1, 3)):
        when = luck.choice(list(EVENTS))
        conditions = ["chance(1/2)", "failures == 1 and chance(1/3)", "successes >= 1 and chance(1/2)"]
        if "turn" not in when and "round" not in when:
            conditions += ["margin in -2..2", "natural >= 17"]
        text += rule(when, luck.choice(ANYWHERE + EVENTS[when] * 2), luck.choice(conditions))
    return text


def twins(luck, body, rules=()):
    """A game of three successes before two failures, and the same as one obstacle."""
    head, party, wall = 'tallies = ["toll"]\n', "[4, 0]", obstacle("Wall", 12, needs=3)
    if luck.random() < 0.5 or "end partial" in body:  # a rule's `end` comes before an [[ending]], but not a limit
        one = scene("classic", head + wall + body, party, rules, failures=2)
        return scene("classic", head + body, party, rules, dc=12, successes=3, failures=2), one
    endings = [ending("win", "successes >= 3"), ending("loss", "failures >= 2")]
    return (
        scene("basic", head + body + "".join(endings), party, rules, dc=12),
        scene("basic", head + wall + body + endings[1], party, rules),
    )


@pytest.mark.parametrize("seed", range(60))
def test_a_plain_game_under_any_rules_is_one_obstacle(seed):
    luck = random.Random(seed)
    plain, one = twins(luck, random_rules(luck))
    assert figures(plain) == figures(one)


@pytest.mark.parametrize("name", sorted(set(shipped().rules) - {"no-repeats", "opposed"}))
@pytest.mark.parametrize("seed", [0, 1])
def test_a_plain_game_under_a_shipped_rule_is_one_obstacle(name, seed):
    plain, one = twins(random.Random(seed), "", [name])
    for play in ("typical", "optimal"):
        assert figures(plain, play) == figures(one, play)


@pytest.mark.parametrize("seed", range(20))
def test_group_checks_under_any_rules_are_one_group_obstacle(seed):
    luck = random.Random(seed)
    when = luck.choice(["result", "success", "failure", "after check"])
    body = 'tallies = ["toll"]\n' + rule(when, luck.choice(ANYWHERE + EVENTS[when]), "chance(1/2)")
    plain = scene("classic", body, "[4, 0, 2]", group_checks="every", dc=12, successes=2, failures=2)
    assert figures(plain) == figures(scene("classic", body + obstacle("Wall", 12, 2, "true"), "[4, 0, 2]", failures=2))


@pytest.mark.slow
def test_the_simulator_agrees():
    rules = rule("obstacle cleared", "progress += d2 - 1") + rule("failure", "progress += 1", "chance(1/3)")
    assert_agrees(scene("5e", WALL + obstacle("Hall", 11, 2, "true") + DOOR + rules, "[4, 0]"), "typical")
