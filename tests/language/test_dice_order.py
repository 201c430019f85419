"""Rerolls, explosions and keeping in each order, against models of their own; and that the refusals' advice works."""

from collections import Counter
from fractions import Fraction as F
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod

import pytest

from markov_skill.errors import MarkovSkillError
from tests.language.helpers import figures, rule
from tests.language.test_pools import assert_near, one_check, one_roll, share, simulated


def open_ended(sides, top):
    """An exploding die's chances. Totals from `top` up are one."""
    chances = {total: F(1, sides ** (total // sides + 1)) for total in range(1, top) if total % sides}
    return chances | {top: 1 - sum(chances.values())}


def added(one, other, top):
    sums = Counter()
    for (first, chance), (second, other_chance) in product(one.items(), other.items()):
        sums[min(top, first + second)] += chance * other_chance
    return sums


def hands(die, count):
    """Each sorted throw, the highest first, with its chance."""
    for hand in combinations_with_replacement(sorted(die, reverse=True), count):
        orders = factorial(count) // prod(map(factorial, Counter(hand).values()))
        yield hand, orders * prod(die[face] for face in hand)


def assert_chance(setup, chance):
    assert figures(setup)["win"] == chance
    assert_near(simulated(setup, 500), chance, 500)


def test_ones_are_rerolled_before_the_dice_explode():
    plain = open_ended(6, 14)
    die = {total: chance / 6 + (chance if total > 1 else 0) for total, chance in plain.items()}
    chance = sum(chance for hand, chance in hands(die, 4) if sum(hand[:2]) >= 14)
    assert_chance(one_check("4d6ro1!!k2", "natural >= 14"), chance)


def test_only_the_dice_that_are_kept_explode():
    chance = 0
    for hand, hand_chance in hands(dict.fromkeys(range(1, 5), F(1, 4)), 8):
        totals = {sum(hand[:4]): 1}
        for _ in range(hand[:4].count(4)):
            totals = added(totals, open_ended(4, 20), 20)
        chance += hand_chance * totals.get(20, 0)
    assert_chance(one_check("8d4kh4!", "natural >= 20"), chance)


@pytest.mark.parametrize(("dice", "best"), [("3d4kh2ro<=2", True), ("3d4dh1ro<=2", False)])
def test_only_the_dice_that_are_kept_are_rerolled(dice, best):
    def passes(throw):
        kept = sorted(throw[:3], reverse=best)[:2]
        return sum(face if face > 2 else again for face, again in zip(kept, throw[3:], strict=True)) >= 6

    assert_chance(one_check(dice, "natural >= 6"), share([4] * 5, passes))


def test_dice_that_are_rerolled_after_the_explosions_do_not_explode():
    chance = 1
    for sixes, fives, new_hits in product(range(4), repeat=3):  # each of the six dice ends on a face under 6
        if sixes + fives + new_hits < 4:
            first = comb(5 + sixes, sixes) * F(1, 6) ** (sixes + fives) * comb(6, fives) * F(4, 6) ** (6 - fives)
            chance -= first * comb(6 - fives, new_hits) * F(1, 3) ** new_hits * F(2, 3) ** (6 - fives - new_hits)
    again = rule("after roll", "reroll(1..4)", "natural < 4")
    assert_chance(one_check("hits(6d6!, 5)", "natural >= 4", again), chance)


def test_a_face_that_exploded_is_not_rerolled():
    with pytest.raises(MarkovSkillError, match="Reroll only lower ones"):
        figures(one_check("2d6!", "natural >= 8", rule("after roll", "reroll(6)", "natural < 8")))


@pytest.mark.parametrize(
    ("refused", "advice", "effects", "chance"),
    [
        ("2d10cs>=8ro1", "5d10ro1cs>=8", "if 2d10ro1cs>=8 >= 2", F(33, 100) ** 2),
        (
            "3d6dl1dh1", "let middle = roll - roll.highest_die - roll.lowest_die",
            "let roll = 3d6, let middle = roll - roll.highest_die - roll.lowest_die, if middle >= 5",
            share([6] * 3, lambda throw: sorted(throw)[1] >= 5),
        ),
        (
            "3d6kl2cs>=4", "max(0, hits(5d10, 8) - 2)", "if max(0, hits(3d6, 4) - 1) >= 1",
            share([6] * 3, lambda throw: sorted(throw)[1] >= 4),
        ),
        ("d6!ro1", "4d6ro1!", "if d6ro1! >= 8", F(7, 36) * F(5, 6)),
        ("1d6ro1ro2", "4d6ro<=2", "if d6ro<=2 >= 3", F(8, 9)),
        ("2d6kh1ro1!", "6d10ro1!!kh3", "if 2d6ro1!!kh1 >= 7", 1 - F(29, 36) ** 2),
        (
            "1d6xo", "let first = d6, let roll = first + (if first == 6 then d6 else 0)",
            "let first = d6, let roll = first + (if first == 6 then d6 else 0), if roll >= 12", F(1, 36),
        ),
        ("2d6min2", "copies(4, max(d6, 2))", "if copies(2, max(d6, 2)) == 4", F(1, 9)),
        ("2d10x>=9cs=8", "5d10x>=9cs>=8", "if 1d10x>=9cs>=8 >= 2", F(6, 100)),
    ],
)  # fmt: skip
def test_the_spelling_that_a_refusal_shows_works(refused, advice, effects, chance):
    with pytest.raises(MarkovSkillError) as error:
        figures(one_check(refused, "passed"))
    assert advice in str(error.value)
    assert figures(one_roll(effects))["win"] == chance
