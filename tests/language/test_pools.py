"""Dice pools: reference answers, every throw counted by brute force, optimal play, the simulator, tables and play."""

from fractions import Fraction as F
from itertools import product
from math import prod
from pathlib import Path
from random import Random

import pytest

import markov_skill as ms
from markov_skill.errors import InputError, MarkovSkillError
from markov_skill.language import load
from markov_skill.mdp.strategy import policy
from markov_skill.simulator.game import Game
from tests.language.helpers import BASIC, CLASSIC, figures, rule, setup_of

POOLS = Path(__file__).with_name("pools")
ALONE = BASIC + "party = [0]\n"
REFERENCE = [
    ("open-ended", "win", "85/432"),
    ("ten-again", "win", "171358557272512613937480161106948769177461256877122611/4" + "0" * 53),
    ("glitches", "win", "109194902850371635262958492611096899/158045693082997709568728176313499648"),
    ("ones-cancel", "win", "66892832671570247544971/102400000000000000000000"),
    ("push", "win", "1518275/1889568"),
    ("push", "banes", "15625/23328"),
    ("three-d20s", "win", "736467017293347361528442947/1048576000000000000000000000"),
    ("two-symbols", "win", "28031/294912"),
]


def simulated(setup, plays, strategy=None):
    table = Game.of(setup.checked(), Random(1), strategy)
    return sum(table.play().name == "win" for _ in range(plays)) / plays


def assert_near(share, chance, plays):
    assert abs(share - chance) <= 4 * (chance * (1 - chance) / plays) ** 0.5


@pytest.mark.parametrize(("name", "figure", "exact"), REFERENCE)
def test_reference_answers(name, figure, exact):
    setup = load(POOLS / f"{name}.toml")
    found = figures(setup)
    assert found[figure] == F(exact)
    assert_near(simulated(setup, 600), found["win"], 600)


def one_check(dice, condition, more=""):
    ending = rule("after check", f"if {condition} then end win else end loss")
    return setup_of(rule("before roll", f"dice = {dice}") + more + ending, ALONE)


def one_roll(effects):
    return setup_of(rule("round start", f"{effects} then end win else end loss"), ALONE)


def share(sides, holds):
    throws = list(product(*(range(1, each + 1) for each in sides)))
    return F(sum(map(holds, throws)), len(throws))


def most(throw):
    return max(map(throw.count, throw))


def better(throw):
    return max(throw[:2], throw[2:], key=lambda half: (sum(half), max(half)))


QUESTIONS = [
    ("4d6", "showing(5..6) - showing(1) >= 2", [6] * 4, lambda t: t.count(5) + t.count(6) - t.count(1) >= 2),
    ("4d6", "natural > 12 and showing(1) > 0 and natural < 17", [6] * 4, lambda t: 12 < sum(t) < 17 and 1 in t),
    ("4d6", "showing(6) > 0 and showing(1, 6) > 1 and showing(6) < 2", [6] * 4, lambda t: t.count(6) == 1 and 1 in t),
    ("4d6kh2", "natural >= 10 and lowest_die == 1", [6] * 4, lambda t: sum(sorted(t)[2:]) >= 10 and 1 in t),
    ("4d6dl1", "matching == 2 and natural > 12", [6] * 4, lambda t: most(t) == 2 and sum(t) - min(t) > 12),
    ("2d4 + 2d6", "matching >= 3 or highest_die < 3", [4, 4, 6, 6], lambda t: most(t) >= 3 or max(t) < 3),
    ("hits(2d8 + d6, 5)", "natural > showing(1)", [8, 8, 6], lambda t: sum(f > 4 for f in t) > t.count(1)),
    ("max(d8, 2d4) - 1", "natural >= 5 and showing(4)", [8, 4, 4], lambda t: max(t[0], t[1] + t[2]) > 5 and 4 in t),
    ("better(2d4)", "showing(4) == 1", [4] * 4, lambda t: better(t).count(4) == 1),
    ("better(2d4)", "showing(2) > 0 and natural > 4", [4] * 4, lambda t: 2 in better(t) and sum(better(t)) > 4),
    ("3dF", "lowest_die == 0 and highest_die == 1", [3] * 3, lambda t: (min(t), max(t)) == (2, 3)),
]


@pytest.mark.parametrize(("dice", "condition", "sides", "holds"), QUESTIONS, ids=[f"{q[0]}: {q[1]}" for q in QUESTIONS])
def test_questions_about_single_dice(dice, condition, sides, holds):
    chance, setup = share(sides, holds), one_check(dice, condition)
    assert 0 < figures(setup)["win"] == chance
    assert_near(simulated(setup, 500), chance, 500)
    if "- 1" not in dice:
        for word in ("showing", "matching", "highest_die", "lowest_die"):
            condition = condition.replace(word, f"roll.{word}")
        assert figures(one_roll(f"let roll = {dice}, if {condition.replace('natural', 'roll')}"))["win"] == chance


def pushed(throw, again):
    half = len(throw) // 2
    return [second if first in again else first for first, second in zip(throw[:half], throw[half:], strict=True)]


@pytest.mark.parametrize(
    ("condition", "holds"),
    [("natural >= 10", lambda t: sum(t) >= 10), ("matching == 2", lambda t: most(t) == 2),
     ("lowest_die == 2 and showing(4)", lambda t: min(t) == 2 and 4 in t)],
)  # fmt: skip
def test_some_dice_of_a_mixed_pool_are_rerolled(condition, holds):
    chance = share([4, 4, 6] * 2, lambda throw: holds(pushed(throw, (1, 3))))
    setup = one_check("2d4 + d6", condition, rule("after roll", "reroll(1, 3)"))
    assert figures(setup)["win"] == chance
    assert_near(simulated(setup, 500), chance, 500)
    named = "roll >= 10" if "natural" in condition else "roll." + condition.replace("showing", "roll.showing")
    assert figures(one_roll(f"let roll = 2d4 + d6, roll.reroll(1, 3), if {named}"))["win"] == chance


def test_optimal_play_sees_the_dice_before_it_pushes():
    """No rule reads the 1s until the push is over, but the players have seen them."""

    def wins(throw):
        return throw.count(4) > throw.count(1)

    def best(first):
        return max(wins(first), share([4] * 3, lambda second: wins(pushed(first + second, (2, 3)))))

    push = rule("after roll", "reroll(2..3)", more='ask = "Push?"')
    setup = one_check("3d4", "showing(4) > showing(1)", push)
    chance = figures(setup, "optimal")["win"]
    assert chance == share([4] * 3, best) > figures(setup)["win"]
    assert_near(simulated(setup, 3000, policy(setup)), chance, 3000)


def test_sums_over_named_dice():
    effects = (
        "let a = d6, let b = d8, let c = d4, if a > 1 and max(0, a - 3) + 2 * (b == 8) - min(c, round + 1) + b > 4"
    )
    chance = share([6, 8, 4], lambda t: t[0] > 1 and max(0, t[0] - 3) + 2 * (t[1] == 8) - min(t[2], 2) + t[1] > 4)
    assert figures(one_roll(effects))["win"] == chance


def test_a_hundred_dice_have_no_limit_on_throws():
    setup = one_roll("let roll = 100d10, if roll.showing(1) == 0 and roll.showing(6..10) == 0")
    assert figures(setup)["win"] == F(4, 10) ** 100


@pytest.mark.parametrize(
    ("dice", "least", "chance"),
    [
        ("d6ro1", 2, F(35, 36)), ("2d6rr1", 12, F(1, 25)), ("d6ro<=2", 3, F(8, 9)), ("1d6rr>=5", 4, F(1, 4)),
        ("4d6dl1", 18, F(21, 1296)), ("4d6k3", 18, F(21, 1296)), ("2d20kh", 20, F(39, 400)), ("2d20kl", 20, F(1, 400)),
        ("2d20dh1", 20, F(1, 400)), ("d%", 91, F(1, 10)), ("2d10cs>=8", 2, F(9, 100)), ("2d6cs=3", 1, F(11, 36)),
        ("2d6cs<=2", 2, F(1, 9)), ("1d6x", 8, F(5, 36)), ("d6!!", 8, F(5, 36)), ("1d6x6", 8, F(5, 36)),
        ("1d10x>=9cs>=8", 2, F(6, 100)), ("hits(1d10x>=9, 8)", 2, F(6, 100)), ("hits(2d6!!, 4)", 2, F(1, 4)),
        ("1d4x>=3", 5, F(7, 16)), ("2d{0, 0, 1}", 2, F(1, 9)), ("copies(2, max(d4, d4))", 8, F(49, 256)),
        ("2d6ro1kh1", 6, 1 - F(29, 36) ** 2), ("(1 + 1)d(6)ro1", 12, F(49, 1296)), ("2d4 kh1", 4, F(7, 16)),
        ("copies(2, max(d6, 2))", 5, F(8, 9)),
    ],
)  # fmt: skip
def test_notations(dice, least, chance):
    setup = one_check(dice, f"natural >= {least}")
    assert figures(setup)["win"] == chance
    assert_near(simulated(setup, 300), chance, 300)


@pytest.mark.parametrize(
    ("effect", "advice"),
    [
        ("dice = 4d6!>3", "4d6x>=3"), ("dice = 5d10>7", "5d10cs>=7"), ("bonus += 5d10>=7", "5d10cs>=7"),
        ("dice = 2d6>4", "2d6cs>=4"), ("dice = 4d6r1", "ro1 for once, or rr1"), ("dice = d20r1", "ro1 for once"),
        ("dice = 2d6ro<2", "ro<=2 or ro<=1"), ("dice = 5d10cs>7", "cs>=7 or cs>=8"), ("dice = 4d6d1", "dl1"),
        ("dice = 4d6!p", "penetrate"), ("dice = 4d6xo", "one more die"), ("dice = 4d6!3", "highest faces"),
        ("dice = 5d10cs>=6df1", "showing"), ("dice = 4d6xkh3", "!!"), ("dice = 4d6!ro1", "cannot follow"),
        ("dice = [highest 3 of 4d6]", "4d6kh3"), ("dice = 1@3d6", "3d6kh1"), ("dice = {5d6!!}>8", "hits"),
        ("dice = 2d6rr<=6", "for ever"), ("dice = 1d20cs20", "cs>=8"), ("dice = 4d6min2", "bounds"),
        ("dice = die('hit', 1)", "not both"), ("let roll = 3, bonus += roll.matching", "no roll of dice"),
        ("let roll = 3d{'hit', ''}, bonus += roll.showing('hti')", "no die has|No die has"),
        ("let roll = 3d10, bonus += roll.showing(6-10)", "6..10"),
    ],
)  # fmt: skip
def test_notations_that_could_be_misread_are_refused(effect, advice):
    with pytest.raises(InputError, match=advice):
        setup_of(rule("before roll", effect)).checked()


@pytest.mark.parametrize(
    ("condition", "chance", "noticed"),
    [("d20 > 10", F(1, 2), False), ("2d6>=7", F(7, 12), False), ("d20>=11", F(1, 2), False),
     ("1d20cs>=19", F(1, 10), True),
     ("d20>10", F(1, 2), True), ("3d6<5", F(4, 216), True), ("d6!>3", F(1, 2), True), ("2d6!=3", F(17, 18), True)],
)  # fmt: skip
def test_a_plain_comparison_keeps_its_meaning(condition, chance, noticed):
    setup = one_roll(f"if {condition}")
    assert figures(setup)["win"] == chance
    assert any("Roll20" in notice for notice in setup.build().notices()) == noticed


@pytest.mark.parametrize(
    ("effect", "chance"), [("passed = 3d6>=5", F(212, 216)), ("natural = 20 * (3d6<=4)", F(4, 216))]
)
def test_a_comparison_that_is_assigned_keeps_its_meaning(effect, chance):
    assert figures(one_check("d20", "passed", rule("after roll", effect)))["win"] == chance


def test_dice_that_are_kept_cannot_be_rerolled_in_part():
    with pytest.raises(MarkovSkillError, match="4d6ro1kh3"):
        figures(one_check("4d6kh3", "passed", rule("after roll", "reroll(1)")))


YEAR_ZERO = (
    'format = 1\nextends = "classic"\nparty = [0]\nset = { dc = 1, successes = 1, failures = 1 }\n'
    + rule("before roll", "dice = hits(4d6, 6)")
    + rule("after roll", "reroll(2..5)", "missed", 'ask = "Push?"')
    + rule("result", "passed = false", "showing(1) >= 2")
)


def test_play_takes_what_the_dice_showed(tmp_path):
    (tmp_path / "push.toml").write_text(YEAR_ZERO, "utf-8")
    game = ms.challenge(tmp_path / "push.toml")
    assert game.play().win == game.solve().win
    pushed = game.play(["1 2 3 4", "yes"])
    assert "3d6cs>=6" in pushed.prompt.text
    assert pushed.win.exact == share([6] * 3, lambda throw: 6 in throw and 1 not in throw)
    assert [pushed.move(faces).ending for faces in ("6 2 2", "6 1 2")] == ["win", "loss"]
    assert [game.play([1, ones]).ending for ones in (1, 2, "6 1 1 3")] == ["win", "loss", "loss"]
    with pytest.raises(InputError, match="cannot show"):
        game.play([1, "6 6 1 3"])


@pytest.mark.slow
def test_a_table_along_the_dc_agrees_with_single_answers(tmp_path):
    rules = rule("before roll", "dice = 4d6") + rule("after roll", "reroll(1)", "missed and showing(6) == 0")
    rules += rule("result", "passed = false", "showing(1) > showing(6)")
    (tmp_path / "sum.toml").write_text(CLASSIC + "party = [0]\n" + rules, "utf-8")
    game = ms.challenge(tmp_path / "sum.toml")
    alone = [ms.challenge(tmp_path / "sum.toml", dc_shift=shift).solve().win for shift in range(-2, 3)]
    assert [row[0] for row in game.table("dc_shift=-2..2").cells] == alone and len(set(alone)) == 5


@pytest.mark.slow
def test_single_dice_outlast_a_check_that_is_counted_in_a_later_step():
    rules = rule("before roll", "dice = 2d10") + rule("after roll", "reroll(1)", "showing(1) > 0")
    setup = setup_of(rules + rule("success", "worth = 2", "matching == 2"), 'format = 1\nextends = "stalker0"\n')
    setup = setup.with_settings({"complexity": 1, "party_size": 2, "dc_shift": 2})
    assert_near(simulated(setup, 1500), figures(setup)["win"], 1500)


def exploding_throws(sides, depth):
    """Each with its chance, but for those of more top faces."""
    return [((sides,) * tops + (last,), F(1, sides ** (tops + 1))) for tops in range(depth) for last in range(1, sides)]


@pytest.mark.parametrize(
    ("dice", "sides", "condition", "fails"),
    [
        ("hits(3d4!, 3)", [4] * 3, "natural - showing(1) >= 2", lambda t: t.count(3) + t.count(4) - t.count(1) < 2),
        ("3d4!", [4] * 3, "showing(3..4) - showing(1) >= 2", lambda t: t.count(3) + t.count(4) - t.count(1) < 2),
        ("d4! + d6!", [4, 6], "natural > 9 or showing(1) == 0 and natural > 5", lambda t: sum(t) < 6 + 4 * (1 in t)),
        ("2d4!", [4] * 2, "showing(4) > 2 or showing(4) > showing(2)", lambda t: t.count(4) <= min(2, t.count(2))),
    ],
)
def test_single_dice_that_explode(dice, sides, condition, fails):
    throws = product(*(exploding_throws(each, 6) for each in sides))
    chance = 1 - sum(prod(p for _, p in throw) for throw in throws if fails(sum((faces for faces, _ in throw), ())))
    setup = one_check(dice, condition)
    assert figures(setup)["win"] == chance
    assert_near(simulated(setup, 500), chance, 500)
