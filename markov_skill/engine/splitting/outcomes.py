"""Numbers that are arrays over a sample space: the ways that the dice of one throw can fall.

A *row* is one such way, for one number needed. To roll a die repeats each row for each face. A comparison on which the
rows disagree is a fork, after which only the rows of one side are left. Arithmetic forks nothing, so a roll, its reroll
and an added die make one path for a pass and one for a miss.

The check's modifier and bonus are unknowns. They cancel out of the margin, so rules that read only that serve every
skill and obstacle. A comparison in which they are left reads their values.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, lcm
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct
from markov_skill.engine.lazy import Lazy
from markov_skill.rules.dice.pmf import Pmf

MOST_ROWS = 500_000
LARGEST = 2**53
"""Whole numbers up to this are exact in the doubles in which numpy adds weights up."""
FEW_VALUES = 8
"""Where a variable meets dice, it is the one to be resolved if it has no more values than this."""
Unknowns = tuple[int, int]
"""How many times the modifier and the bonus are part of a number."""
NO_UNKNOWNS = 0, 0


class TooManyOutcomes(Exception):
    """The sample space is infinite, or too large for arrays."""


class RolledRows(NamedTuple):
    """By row after a roll: the row before it that it comes from, the total, and the weight."""

    parents: Array
    totals: Array
    weights: Array
    denominator: int


class SampleSpace:
    """The rows of one run. A row's chance, given its number needed, is its weight over the denominator."""

    def __init__(self, needs: int) -> None:
        self.selections: list[Array] = []
        """For each fork and roll so far, the row before it that each row after it comes from."""
        self.weights = Column(self, np.ones(needs, np.int64))
        self.denominator = 1

    def fork(self, answers: Array) -> Any:
        """Keeps the rows that have one of these answers, and gives that answer."""
        raise NotImplementedError

    def read(self, name: str) -> Any:
        """A part of the check that the rows leave open, such as its skill."""
        raise NotImplementedError

    def one_of(self, values: Array) -> Any:
        """The value that all rows have, after a fork if they differ."""
        first = values[0].item()
        differing = np.count_nonzero(values) % len(values) if values.dtype == bool else (values != first).any()
        return self.fork(values) if differing else first

    def outcomes_of(self, pmfs: Sequence[Pmf], which: Array | None = None) -> RolledRows:
        """The rows after a roll. With several distributions, `which` says by row which one is rolled."""
        totals = sorted({total for pmf in pmfs for total in pmf.totals})
        weights = self.weights.now()
        sums = [pmf.weight_before[-1] for pmf in pmfs]
        if len(weights) * len(totals) > MOST_ROWS or max(sums) > LARGEST or any(pmf.open for pmf in pmfs):
            raise TooManyOutcomes
        if which is None:
            parents = np.arange(len(weights)).repeat(len(totals))
            by_row = np.tile(np.array(totals, np.int64), len(weights))
            return RolledRows(parents, by_row, np.outer(weights, pmfs[0].weights).ravel(), self.denominator * sums[0])
        table = np.zeros((len(pmfs), len(totals)), np.int64)
        for row, pmf in zip(table, pmfs, strict=True):
            row[np.searchsorted(totals, pmf.totals)] = pmf.weights
        # The sum of a row's own weights is often a factor of the row's weight, and then needs no larger denominator.
        own_sums = np.array(sums, np.int64)[which]
        common = np.gcd(weights, own_sums)
        scale = lcm(*distinct(own_sums // common)[0].tolist())
        weights = weights // common * (min(scale, LARGEST) // (own_sums // common))
        by_face = table[which]
        parents, faces = by_face.nonzero()
        by_row = np.array(totals, np.int64)[faces]
        return RolledRows(parents, by_row, weights[parents] * by_face[parents, faces], self.denominator * scale)

    def go_on_with(self, rolled: RolledRows) -> ByOutcome:
        """Makes these the rows, and gives the roll's total."""
        if rolled.denominator > LARGEST:
            raise TooManyOutcomes
        self.selections.append(rolled.parents)
        self.weights = Column(self, rolled.weights)
        self.denominator = rolled.denominator
        return ByOutcome(Column(self, rolled.totals))


class Column:
    """A value for each row. It catches up with forks and rolls only when it is read."""

    __slots__ = ("_seen", "_values", "space")

    def __init__(self, space: SampleSpace, values: Array) -> None:
        self.space, self._values = space, values
        self._seen = len(space.selections)

    def now(self) -> Array:
        selections = self.space.selections
        while self._seen < len(selections):
            self._values = self._values.take(selections[self._seen])
            self._seen += 1
        return self._values


class ByOutcome(Lazy):
    """A lazy number that stands for `sign * column + offset`, and so many times the modifier and the bonus.

    With a sign of 0, it is the same in every row.
    """

    __slots__ = ("column", "unknowns")
    source: Any = None
    stays_lazy = True

    def __init__(self, column: Column, offset: int = 0, unknowns: Unknowns = NO_UNKNOWNS, sign: int = 1) -> None:
        self.column, self.sign = column, sign
        self.offset, self.unknowns = offset, unknowns

    def values(self) -> Array:
        """By row."""
        offset = self._known_offset()
        values: Array = self.sign * self.column.now() + offset
        return values

    def _known_offset(self) -> int:
        modifier, bonus = self.unknowns
        read = self.column.space.read
        return int(self.offset + (modifier and modifier * read("modifier")) + (bonus and bonus * read("bonus")))

    def _with(self, values: Array) -> ByOutcome:
        return ByOutcome(Column(self.column.space, values))

    def _shares_rows(self, other: Any) -> bool:
        return isinstance(other, ByOutcome) and other.column.space is self.column.space

    def __index__(self) -> int:
        return int(self.column.space.one_of(self.values()))

    __int__ = __round__ = __trunc__ = __floor__ = __ceil__ = __index__
    __hash__ = Lazy.__hash__

    def __lt__(self, other: Any) -> bool:
        if isinstance(other, Lazy):
            return bool(self - other < 0)
        cut = ceil(other) - self._known_offset()
        if not self.sign:
            return bool(cut > 0)
        column = self.column.now()
        return bool(self.column.space.one_of(column < cut if self.sign > 0 else column > -cut))

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, int):
            return bool(self.column.space.one_of(self.values() == other))
        return super().__eq__(other)

    def __neg__(self) -> ByOutcome:
        modifier, bonus = self.unknowns
        return ByOutcome(self.column, -self.offset, (-modifier, -bonus), -self.sign)

    def __add__(self, other: Any) -> Any:
        if isinstance(other, int):
            return ByOutcome(self.column, self.offset + other, self.unknowns, self.sign)
        if self._shares_rows(other):
            unknowns = self.unknowns[0] + other.unknowns[0], self.unknowns[1] + other.unknowns[1]
            offset = self.offset + other.offset
            if not (self.sign and other.sign):
                varying = self if self.sign else other
                return ByOutcome(varying.column, offset, unknowns, varying.sign)
            combine = np.add if self.sign == other.sign else np.subtract
            column = Column(self.column.space, combine(self.column.now(), other.column.now()))
            return ByOutcome(column, offset, unknowns, self.sign)
        if isinstance(other, Lazy) and (other.source is None or other.source.high - other.source.low < FEW_VALUES):
            return self + int(other)
        return other + int(self)

    __radd__ = __add__

    def times(self, other: Any) -> Any:
        factor = int(other)
        if factor in (1, -1):
            return self if factor == 1 else -self
        values = self.values()
        if abs(factor) * int(abs(values).max()) > LARGEST:
            raise TooManyOutcomes
        return self._with(values * factor)

    def __floordiv__(self, other: Any) -> Any:
        if isinstance(other, int) and other > 0:
            return self._with(self.values() // other)
        return super().__floordiv__(other)

    def extreme(self, other: Any, highest: bool) -> ByOutcome:
        theirs = other.values() if self._shares_rows(other) else int(other)
        return self._with((np.maximum if highest else np.minimum)(self.values(), theirs))

    def by_total(self) -> None:
        return None
