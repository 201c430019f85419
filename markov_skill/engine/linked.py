"""Lazy numbers that come from the same dice, such as a pool's total, its 6s and its 1s.

Each is known to lie within bounds. Just before a rule asks about one, it is given its distribution within the bounds of
all of them. So no number is told apart further than a rule asks, and one that is never asked about costs nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from markov_skill.engine.lazy import Lazy
from markov_skill.rules.dice.joint import ScoreTerms, conditional
from markov_skill.rules.dice.kinds import Dice, with_pmf
from markov_skill.rules.dice.pmf import Pmf
from markov_skill.rules.dice.roll import Roll
from markov_skill.rules.dice.scores import TOTAL


class Linkable(Protocol):
    low: int
    high: int
    links: Links | None

    def restrict(self, pmf: Pmf) -> None:
        """From now on it has this distribution."""


class Links:
    """The linked numbers of one run of a step. Rolls go by their numbers in that run."""

    def __init__(self) -> None:
        self._dice: dict[int, Dice] = {}
        self._sources: dict[ScoreTerms, Linkable] = {}
        self._ranges: dict[ScoreTerms, tuple[int, int]] = {}
        """The bounds of each before anything was asked."""

    def add_roll(self, number: int, dice: Dice, total: Linkable) -> None:
        """Links a roll's total, unless it is linked already."""
        if number not in self._dice:
            self._dice[number] = dice
            self._add(((number, TOTAL),), total, dice.pmf)

    def source(self, terms: ScoreTerms, make: Callable[[Dice], Linkable]) -> Linkable:
        """The source for a sum of scores. The first time that it is wanted, `make` makes it from its distribution."""
        if terms not in self._sources:
            pmf = conditional(tuple((number, self._dice[number]) for number, _ in terms), (terms,), (), 0)
            assert pmf
            self._add(terms, make(with_pmf(pmf)), pmf)
        return self._sources[terms]

    def _add(self, terms: ScoreTerms, source: Linkable, pmf: Pmf) -> None:
        self._sources[terms] = source
        self._ranges[terms] = pmf.totals[0], pmf.totals[-1]
        source.links = self

    def condition(self, asked: Linkable) -> None:
        """Gives a source its conditional distribution, given the bounds of every number that shares dice with it."""
        bounds = {
            terms: (source.low, source.high)
            for terms, source in self._sources.items()
            if source is asked or (source.low, source.high) != self._ranges[terms]
        }
        own = next(terms for terms in bounds if self._sources[terms] is asked)
        rolls = {number for number, _ in own}
        while True:
            numbers = tuple(terms for terms in bounds if any(number in rolls for number, _ in terms))
            reached = {number for terms in numbers for number, _ in terms}
            if reached == rolls:
                break
            rolls = reached
        dice = tuple((number, self._dice[number]) for number in sorted(rolls))
        pmf = conditional(dice, numbers, tuple(map(bounds.get, numbers)), numbers.index(own))
        assert pmf
        asked.restrict(pmf)


def source_of(roll: Roll) -> Any:
    """The lazy source of a roll's total. None unless the roll was made in this run and is unchanged."""
    return roll.total.source if roll.fresh and isinstance(roll.total, Lazy) else None
