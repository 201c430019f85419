"""The walker's ways and their chances, with plain rolls and with lazy ones."""

from fractions import Fraction as F

import pytest

from markov_skill.diagnostics.branching import Branching
from markov_skill.rules import Ending
from markov_skill.rules.walker import Walker, first_position
from tests.language.test_pools import one_roll, share


@pytest.mark.parametrize("kind", [Walker, Branching])
@pytest.mark.parametrize(
    ("effects", "win"),
    [
        ("if d6 + d4 >= 8 and chance(1/3)", F(6, 24) / 3),
        ("let first = d6, if first * first > d20", share([6, 20], lambda throw: throw[0] ** 2 > throw[1])),
        (
            "let roll = 3d6, if roll >= 10 and roll.showing(1) == 1 and roll < 12",
            share([6] * 3, lambda throw: 10 <= sum(throw) < 12 and throw.count(1) == 1),
        ),
    ],
)
def test_the_ways_come_with_their_chances(kind, effects, win):
    system = one_roll(effects).checked()
    ways = list(kind.of(system).ways_with_chances(first_position(system)))
    assert sum(chance for _, chance in ways) == 1
    assert sum(chance for onward, chance in ways if onward == Ending("win")) == win
