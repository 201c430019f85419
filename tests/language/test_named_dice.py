"""Names for some of a check's dice, against every throw counted by brute force."""

from fractions import Fraction as F
from functools import cache
from itertools import product

import pytest

from markov_skill.errors import InputError
from tests.language.helpers import BASIC, figures, rule, setup_of
from tests.language.test_dice_order import assert_chance
from tests.language.test_pools import one_check, share

DUALITY = "d4[hope] + d4[fear]"


@pytest.mark.parametrize(
    ("dice", "condition", "sides", "holds"),
    [
        (DUALITY, "hope > fear and natural >= 5", [4, 4], lambda t: t[0] > t[1] and sum(t) >= 5),
        ("d6 + 2d6[own] + 1", "own.showing(6) == 1 and natural > 9", [6] * 3,
         lambda t: t[1:].count(6) == 1 and sum(t) > 8),
        ("max(d4, d4)[feat] + d4", "feat == 4 and natural < 7", [4] * 3, lambda t: max(t[:2]) == 4 and t[2] < 3),
        ("hits(2d4[red] + d4, 3)", "red == natural", [4] * 3, lambda t: t[2] < 3),
        ("d4[wild] - d4", "wild > 2 and natural < 1", [4, 4], lambda t: 2 < t[0] <= t[1]),
        ("(0)d6[none] + d4", "none == 0 and natural == 1", [4], lambda t: t[0] == 1),
    ],
)  # fmt: skip
def test_a_name_reaches_only_its_own_dice(dice, condition, sides, holds):
    assert_chance(one_check(dice, condition), share(sides, holds))


def test_advantage_favours_neither_of_two_like_dice():
    doubles = figures(one_check(f"better({DUALITY})", "hope == fear"))["win"]
    assert_chance(one_check(f"better({DUALITY})", "hope > fear"), (1 - doubles) / 2)


def test_a_die_keeps_its_name_when_it_is_rerolled():
    assert_chance(one_check(DUALITY, "hope == 4", rule("after roll", "reroll(1)")), F(1, 4) + F(1, 16))


def test_a_named_die_may_explode():
    assert_chance(one_check("d4![wild] + d4!", "wild.showing(4) >= 1"), F(1, 4))


def test_the_feat_die_of_the_one_ring():
    rules = rule("before roll", "dice = die(0,1,2,3,4,5,6,7,8,9,10,100) + (rating)d6[own], modifier = 0") + rule(
        "result",
        "let got = if passed then 1 + own.showing(6) else 0, "
        "if begun then worth = got, tries -= 1 else worth = 0, tries = 3 + got, begun = true",
    )
    endings = "ending = [{ name = 'win', if = 'successes >= 6' }, { name = 'loss', if = 'begun and tries == 0' }]\n"
    head = BASIC + "party = [3, 2, 2, 2]\ncounters = { tries = { start = 1, min = 0, max = 9 }, begun = 0 }\n"

    @cache
    def worths(dice):
        throws = list(product([*range(11), 100], *[range(1, 7)] * dice))
        got = [1 + throw[1:].count(6) if sum(throw) >= 15 else 0 for throw in throws]
        return {worth: F(got.count(worth), len(got)) for worth in set(got)}

    @cache
    def win(turn, successes, tries):
        if successes >= 6 or not tries:
            return int(successes >= 6)
        return sum(p * win(turn + 1, successes + got, tries - 1) for got, p in worths(2 + (turn % 4 == 0)).items())

    chance = sum(p * win(1, 0, 3 + got) for got, p in worths(3).items())
    assert figures(setup_of(endings + rules, head))["win"] == chance
    assert round(float(chance), 4) == 0.0612


@pytest.mark.parametrize(
    ("dice", "condition", "advice"),
    [
        ("d4[successes]", "passed", "uses the name 'successes' already"),
        ("d4[2]", "passed", r"d12\[hope\]"),
        (DUALITY, "hope.matching", r"hope.showing\(6\)"),
        (DUALITY, "hoep > 2", "Did you mean 'hope'"),
    ],
)
def test_a_slip_in_a_name_is_refused(dice, condition, advice):
    with pytest.raises(InputError, match=advice):
        one_check(dice, condition + " or successes > 3").checked()
