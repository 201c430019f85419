"""Each rule of the two games against a count by hand, and obstacles with other games and rules."""

import pickle
from fractions import Fraction as F
from itertools import product

import pytest

from markov_skill.analysis import solve
from markov_skill.diagnostics.dcs import rolled_dcs
from markov_skill.errors import InputError
from markov_skill.language import Text, load, shipped
from tests.language.helpers import figures, rule
from tests.scenes.support import FILES, WALL, character, scene
from tests.systems.test_against_simulator import assert_agrees

D20 = range(1, 21)
TWO = WALL + '[[obstacle]]\nname = "Door"\nneeds = 2\nskills = { athletics = 10 }\n'


def one_check(more, others="", **settings):
    """Ann needs a 12, and one miss loses."""
    return scene("5e", character(more=more) + others + WALL, party="", failures=1, help=False, **settings)


def by_hand(pick, lucky, inspired):
    """Goes through both dice, the one that Luck rerolls and the one that inspiration does."""

    def chance(dice, lucky, inspired):
        def rerolled(**left):
            return sum(chance((*sorted(dice)[1:], new), **left) for new in D20) / F(20)

        if lucky and min(dice) == 1:
            return rerolled(lucky=False, inspired=inspired)
        if pick(dice) >= 12:
            return 1
        return rerolled(lucky=lucky, inspired=False) if inspired else 0

    throws = list(product(D20, repeat=1 if pick is sum else 2))
    return sum(chance(dice, lucky, inspired) for dice in throws) / F(len(throws))


@pytest.mark.parametrize("lucky", [False, True])
@pytest.mark.parametrize("inspired", [0, 2])
@pytest.mark.parametrize(
    ("lists", "pick"), [([], sum), (["advantage"], max), (["disadvantage"], min), (["advantage", "disadvantage"], sum)]
)
def test_luck_and_inspiration_reroll_the_lower_die(lists, pick, inspired, lucky):
    more = "".join(f'{name} = "athletics"\n' for name in lists) + f"inspiration = {inspired}\n"
    setup = one_check(more + ('traits = "halfling_luck"' if lucky else ""))
    assert figures(setup)["win"] == figures(setup, "optimal")["win"] == by_hand(pick, lucky, inspired)


def test_reliable_talent_holds_only_where_he_is_proficient():
    more = 'traits = "reliable_talent"\nproficient = "{}"'
    assert figures(one_check(more.format("athletics"), dc_shift=-2))["win"] == 1
    assert figures(one_check(more.format("athletics"), dc_shift=-1))["win"] == F(10, 20)
    other = character(more=more.format("stealth")).replace("}", ", stealth = 1 }")
    assert figures(scene("5e", other + WALL, party="", failures=1, dc_shift=-2))["win"] == F(11, 20)


def test_bardic_inspiration_is_for_others():
    bard = "counts = { bardic_inspiration = 1, bardic_die = 8 }"
    wanted = F(sum(roll + die >= 12 for roll in D20 for die in range(1, 9)), 160)
    assert figures(one_check("", character("Bo", bard)))["win"] == wanted
    assert figures(one_check(bard))["win"] == F(9, 20)


def test_a_group_check_needs_half():
    found = figures(scene("5e", WALL + "group = true\n", party="[3, 3, 3]", failures=1))
    p = F(9, 20)
    assert (found["win"], found["checks"], found["rounds"]) == (p**3 + 3 * p**2 * (1 - p), 3, 1)


def test_aid_has_four_degrees():
    def passes(edge):
        return F(sum(roll + edge >= {1: 10, 20: -9}.get(roll, 0) for roll in D20), 20)

    # Against DC 15 with +0: a 20 is critical, 15 to 19 pass, 6 to 14 miss, and 1 to 5 miss critically.
    wanted = (passes(-5 + 2) + 5 * passes(-5 + 1) + 9 * passes(-5) + 5 * passes(-5 - 1)) / 20
    assert figures(scene("pf2e-chase", party="[0, 10]", aid=True))["win"] == wanted


def test_a_party_grows_at_its_games_pace():
    def modifiers(name, level, skill=None):
        return [each.modifier(skill) for each in load(name).with_settings({"level": level}).build().party]

    assert modifiers("victory-points", 5) == [13, 11, 9, 7]
    assert modifiers("victory-points", 10) == [21, 19, 17, 15]
    assert modifiers("5e", 17, "athletics") == [10, 6, 2, -1]
    assert modifiers("5e", 17, "stealth") == [1, 16, 0, 2]  # expertise doubles the bonus
    assert modifiers("pf2e-chase", 10, "athletics") == [21, 13, 14, 0]  # an expert, two trained, one untrained
    assert load("pf2e-chase").with_settings({"level": 10}).build().dcs()["The canal: Acrobatics"] == 29


@pytest.mark.parametrize("game", ["classic", "5e"])
def test_obstacles_of_one_dc_are_a_plain_challenge(game):
    plain = load("classic").with_settings({"dc": 15, "successes": 3})
    setup = scene(game, TWO.replace("10", "15"), party="[9, 9, 7, 2, 11]", **({"help": False} if game == "5e" else {}))
    assert figures(setup) == figures(plain)


def test_classic_keeps_its_aid_and_its_passing():
    for settings in ({"aid": True}, {"who_rolls": "anyone"}):
        plain = load("classic").with_settings({"dc": 15, "successes": 3, **settings})
        setup = scene("classic", TWO.replace("10", "15"), party="[9, 9, 7, 2, 11]", **settings)
        assert figures(setup) == figures(plain)
        assert figures(setup, "optimal")["win"] == figures(plain, "optimal")["win"]


def test_spare_successes_are_lost_and_a_rule_can_move_progress():
    ending = '[[ending]]\nname = "loss"\nif = "failures >= 1"\n'
    p, q = F(9, 20), F(14, 20)
    assert figures(scene("basic", TWO + ending))["win"] == p * q * q
    assert figures(scene("basic", TWO + ending + rule("success", "worth = 2")))["win"] == p * q
    assert figures(scene("basic", TWO + ending + rule("round end", "successes += 1")))["win"] == p * q
    easier = rule("before roll", "dc -= 1", "obstacle_name == 'Door'")
    assert figures(scene("basic", TWO + ending + easier))["win"] == p * F(15, 20) ** 2
    assert [(dc.name, dc.usual) for dc in rolled_dcs(scene("basic", TWO + ending + easier))] == [
        ("Wall: Athletics", 15),
        ("Door: Athletics", 9),
    ]
    relief = rule("obstacle cleared", "failures -= 1") + ending.replace("1", "2")
    assert figures(scene("basic", TWO + relief))["win"] == (1 - (1 - p) ** 2) * (q * q + 2 * q * q * (1 - q))


def test_victory_points_are_won_by_the_obstacles_alone():
    setup = scene("victory-points", WALL + "needs = 10\n", party="[40]", max_rounds=4)
    assert figures(setup)["win"] == 0 < figures(setup.with_settings({"max_rounds": 5}))["win"]


def test_a_character_cannot_use_a_skill_that_he_lacks():
    bo = '[[character]]\nname = "Bo"\nskills = { stealth = 30 }\n'
    found = figures(scene("5e", bo + character() + WALL, party="", failures=1))
    assert found["win"] == 1 - F(11, 20) ** 2  # he can only Help


def test_an_action_brings_its_own_skill_and_dc():
    bribe = '[[action]]\nname = "Bribe"\nskills = "persuasion"\ndc = 8\n'
    assert figures(scene("5e", WALL + bribe, failures=1))["win"] == F(16, 20)


REFUSED = {
    "5e": {"no-repeats", "opposed", "round-limit"},
    "pf2e-chase": {"no-repeats", "opposed", "criticals", "success-at-a-cost"},
}


@pytest.mark.parametrize(("game", "name"), list(product(REFUSED, shipped().rules)))
def test_a_shipped_rule_changes_a_game_or_is_refused(game, name):
    if name in REFUSED[game]:
        with pytest.raises(InputError, match=f"The house rule {name} cannot apply"):
            load(game, [name]).checked()
    else:
        solution = solve(load(game, [name]))
        assert solution.chance("win") != solve(load(game)).chance("win")
        assert not solution.notices


def test_advantage_does_not_add_up_and_cancels():
    def win(more):
        return figures(scene("5e", character(more=more) + WALL, party="", rules=["advantage"], failures=1))["win"]

    assert win("") == win('advantage = "athletics"') == 1 - F(11, 20) ** 2
    assert win('disadvantage = "athletics"') == F(9, 20)


def test_a_near_miss_that_clears_the_last_obstacle_wins():
    assert figures(scene("5e", rules=["success-at-a-cost"], failures=1))["win"] == F(11, 20)


@pytest.mark.slow
def test_the_simulator_agrees_with_everything_at_once():
    ann = character(more='inspiration = 1\ndisadvantage = "athletics"\ntraits = "halfling_luck"', modifier=8)
    bo = character("Bo", "counts = { bardic_inspiration = 1 }")
    assert_agrees(scene("5e", ann + bo + WALL + "group = true\n" + TWO.replace("Wall", "Gate"), party=""), "typical")


def test_a_scene_can_go_to_another_process():
    setup = load(FILES / "ritual.toml")
    assert figures(pickle.loads(pickle.dumps(setup))) == figures(setup)


@pytest.mark.parametrize(
    "name",
    ["obstacle", "obstacles", "progress", "needs", "ease", "can_roll", "order", "gain", "count", "lowest_throw"],
)
@pytest.mark.parametrize("table", ["counters", "parameters"])
def test_a_file_keeps_a_name_of_its_own_that_obstacles_use(table, name):
    body = f"[{table}]\n{name} = 2\n" + rule("before roll", f"bonus += {name}")
    assert figures(scene("classic", body)) == figures(scene("classic", "", party_bonus=2))


@pytest.mark.parametrize(
    ("game", "body", "line", "words"),
    [
        ("5e", WALL.replace("athletics", "strength"), 5, "is an ability. For a plain check, write strength_check"),
        ("5e", WALL.replace("athletics", "atletics"), 5, "Nobody in the party has .* Did you mean 'athletics'"),
        ("5e", WALL.replace("athletics = 15", ""), 5, "has no skills. List each with its DC"),
        ("5e", '[[obstacle]]\nname = "Wall"\n', 3, "has no skills"),
        ("5e", WALL.replace("15", '"hard"'), 5, "Give a whole number, as in athletics = 15"),
        ("5e", WALL.replace("15", '"very hard"'), 5, "Give a whole number, as in athletics = 15"),
        ("5e", WALL.replace("15", '"DC 15"'), 5, "Give a whole number, as in athletics = 15"),
        ("5e", WALL.replace("15", "15.5"), 5, "must be a whole number"),
        ("5e", WALL.replace("15", "1500"), 5, "past the limit"),
        ("5e", WALL.replace("{ athletics = 15 }", '["athletics"]'), 5, "such as { athletics = 13"),
        ("5e", WALL + "needs = 0\n", 6, "cannot need 0"),
        ("5e", WALL + "dc = 15\n", 6, "no key of an obstacle"),
        ("5e", WALL + WALL, 7, "Two obstacles are called"),
        ("5e", WALL + rule("success", "obstacle += 1"), 9, "Change progress"),
        ("stalker0", WALL, 3, "no place for obstacles"),
        ("clocks", WALL, 3, "no place for obstacles"),
    ],
)
def test_a_mistake_is_refused_at_its_line(game, body, line, words):
    with pytest.raises(InputError, match=f"line {line}: .*{words}"):
        load(Text(f'format = 1\nextends = "{game}"\n{body}')).checked()
