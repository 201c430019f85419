"""Dice against brute force."""

from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest

from markov_skill.errors import InputError, LimitError
from markov_skill.rules import d, d4, d6, d8, exploding, highest, keep, lowest
from markov_skill.rules.dice.joint import joint
from markov_skill.rules.dice.kinds import marked
from markov_skill.rules.dice.scores import Faces, showing

SIX, FOUR = range(1, 7), range(1, 5)
HANDFULS = [
    (d(6, 3), [SIX] * 3, sum),
    (d(4, 5) + 2, [FOUR] * 5, lambda faces: sum(faces) + 2),
    (d6 - d4 - 1, [SIX, FOUR], lambda faces: faces[0] - faces[1] - 1),
    (highest(d6, d4, d4), [SIX, FOUR, FOUR], max),
    (lowest(d6, d(4, 2)), [SIX, FOUR, FOUR], lambda faces: min(faces[0], faces[1] + faces[2])),
    (keep(d6, 4, 3), [SIX] * 4, lambda faces: sum(sorted(faces)[1:])),
    (keep(d4, 5, 2, best=False), [FOUR] * 5, lambda faces: sum(sorted(faces)[:2])),
    (keep(d6, 2, 0), [SIX] * 2, lambda faces: 0),
    (d6.scored(((4, 1), (6, 2))).times(3), [SIX] * 3, lambda faces: sum((face >= 4) + (face == 6) for face in faces)),
    (marked((-1, 0, 0, 5)).times(3), [(-1, 0, 0, 5)] * 3, sum),
]


def chances(weights):
    return {key: Fraction(weight, sum(weights.values())) for key, weight in weights.items()}


def listed(dice):
    return chances(dict(zip(dice.pmf.totals, dice.pmf.weights, strict=True)))


@pytest.mark.parametrize(("dice", "faces", "read"), HANDFULS, ids=[str(row[0]) for row in HANDFULS])
def test_totals_single_dice_and_real_rolls(dice, faces, read):
    throws = list(product(*faces))
    truth = chances(Counter(map(read, throws)))
    assert listed(dice) == truth
    shown = range(-1, 7)
    counted = joint(dice, tuple(showing(Faces((range(face, face + 1),))) for face in shown), True)
    assert chances(counted) == chances(Counter((read(throw), *map(throw.count, shown)) for throw in throws))
    rng = Random(1)
    rolled = chances(Counter(dice.roll(rng) for _ in range(4000)))
    assert rolled.keys() <= truth.keys()
    assert all(abs(rolled.get(total, 0) - chance) < 0.03 for total, chance in truth.items())


def explosions(sides, below):
    """The totals under `below`, and `below` for all the rest."""
    known = {total: Fraction(1, sides ** (total // sides + 1)) for total in range(1, below) if total % sides}
    return known | {below: 1 - sum(known.values())}


@pytest.mark.parametrize(
    ("dice", "sides", "read"),
    [
        (exploding(6).times(3), (6, 6, 6), sum),
        (highest(exploding(8), exploding(6)), (8, 6), max),
        (lowest(exploding(4), exploding(6)), (4, 6), min),
        (exploding(6) - 1, (6,), lambda totals: totals[0] - 1 if totals[0] < 25 else 25),
        (keep(exploding(4), 3, 2), (4, 4, 4), lambda totals: sum(sorted(totals)[1:])),
    ],
)
def test_exploding_dice_are_exact_as_far_as_they_are_listed(dice, sides, read):
    truth = Counter()
    for throw in product(*(explosions(die, 25).items() for die in sides)):
        chance = Fraction(1)
        for _, each in throw:
            chance *= each
        truth[read([total for total, _ in throw])] += chance
    assert dice.pmf.open and dice.pmf.totals[-1] >= 400
    assert {total: chance for total, chance in listed(dice).items() if total < 24} == {
        total: chance for total, chance in truth.items() if total < 24
    }


def test_an_exploding_die_under_a_plain_one_has_a_highest_total():
    spread = lowest(exploding(4), d8).pmf
    assert not spread.open and spread.totals[-1] == 8


@pytest.mark.parametrize(
    "make", [lambda: d(1001), lambda: d(6, 101), lambda: d(1000, 3), lambda: keep(d(20), 100, 50)], ids=range(4)
)
def test_too_many_dice_are_refused_at_once(make):
    with pytest.raises(LimitError, match="limit"):
        make()


@pytest.mark.parametrize("make", [lambda: d(0), lambda: exploding(1), lambda: d6 - exploding(6)], ids=range(3))
def test_dice_that_cannot_be(make):
    with pytest.raises(InputError):
        make()
