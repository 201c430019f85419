"""Dice of which some are kept, and only then rerolled or exploded, as in `8d4kh4!` and `4d6kh3ro1`."""

from __future__ import annotations

from collections import Counter
from functools import cache
from math import lcm
from random import Random

from markov_skill.rules.dice.kinds import MOST_DICE, MOST_SIDES, Dice
from markov_skill.rules.dice.pmf import Pmf, kept_pmf

MARK = 4 * MOST_DICE * MOST_SIDES
"""Over twice the size of any sum of faces, so that one number can hold that sum and a count of dice."""


@cache
def keep_then_roll(
    text: str, die: Dice, count: int, kept: int, best: bool, faces: range, extra: Dice, replaces: bool
) -> Dice:
    """Each kept die that shows one of the `faces` brings a roll of `extra`, which `replaces` it or adds to it."""

    def own_share(face: int) -> int:
        return 0 if replaces and face in faces else face

    def roll(rng: Random) -> int:
        shown = sorted((die.roll(rng) for _ in range(count)), reverse=best)[:kept]
        return sum(own_share(face) + (extra.roll(rng) if face in faces else 0) for face in shown)

    def pmf() -> Pmf:
        marked = kept_pmf(die.pmf, count, kept, best, lambda face: own_share(face) + MARK * (face in faces))
        extras = [extra.times(number).pmf for number in range(kept + 1)]
        whole = lcm(*(sum(each.weights) for each in extras))
        weights: Counter[int] = Counter()
        open_ends = []
        for code, weight in zip(marked.totals, marked.weights, strict=True):
            number = (code + MARK // 2) // MARK
            own_total, added = code - number * MARK, extras[number]
            share = weight * whole // sum(added.weights)
            for total, added_weight in zip(added.totals, added.weights, strict=True):
                weights[own_total + total] += share * added_weight
            if added.open:
                open_ends.append(own_total + added.totals[-1])
        return Pmf.of(weights, min(open_ends, default=None))

    dice = Dice(text, roll, pmf)
    dice.hides_single_dice = True
    return dice
