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
from typing import Any

import numpy as np

from markov_skill.arrays import Array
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
        first = values[0]
        return first.item() if (values == first).all() else self.fork(values)

    def repeat_rows(self, pmfs: Sequence[Pmf], which: Array | None = None) -> Array:
        """Gives each row's total. With several distributions, `which` says by row which one is rolled."""
        totals = sorted({total for pmf in pmfs for total in pmf.totals})
        weights = self.weights.now()
        sums = [pmf.weight_before[-1] for pmf in pmfs]
        if len(weights) * len(totals) > MOST_ROWS or max(sums) > LARGEST or any(pmf.open for pmf in pmfs):
            raise TooManyOutcomes
        table = np.zeros((len(pmfs), len(totals)), np.int64)
        for row, pmf in zip(table, pmfs, strict=True):
            row[np.searchsorted(totals, pmf.totals)] = pmf.weights
        if which is None:
            which = np.zeros(len(weights), np.intp)
            scale = sums[0]
        else:  # the weight of a die that is drawn from those that fit is often part of its row's weight already
            own_sums = np.array(sums, np.int64)[which]
            common = np.gcd(weights, own_sums)
            scale = lcm(*np.unique(own_sums // common).tolist())
            weights = weights // common * (min(scale, LARGEST) // (own_sums // common))
        self.denominator *= scale
        if self.denominator > LARGEST:
            raise TooManyOutcomes
        by_face = table[which]
        parents, faces = by_face.nonzero()
        self.selections.append(parents)
        self.weights = Column(self, weights[parents] * by_face[parents, faces])
        return np.array(totals, np.int64)[faces]


class Column:
    """A value for each row. It catches up with forks and rolls only when it is read."""

    __slots__ = ("_seen", "_values", "space")

    def __init__(self, space: SampleSpace, values: Array) -> None:
        self.space, self._values = space, values
        self._seen = len(space.selections)

    def now(self) -> Array:
        for selection in self.space.selections[self._seen :]:
            self._values = self._values[selection]
            self._seen += 1
        return self._values


class ByOutcome(Lazy):
    """A lazy number that stands for `column + offset`, and so many times the modifier and the bonus."""

    __slots__ = ("column", "unknowns")
    source: Any = None
    stays_lazy = True

    def __init__(self, column: Column, offset: int = 0, unknowns: Unknowns = NO_UNKNOWNS) -> None:
        self.column, self.offset, self.unknowns = column, offset, unknowns

    def values(self) -> Array:
        """By row."""
        offset = self._known_offset()
        return self.column.now() + offset

    def _known_offset(self) -> int:
        offset = self.offset
        for name, times in zip(("modifier", "bonus"), self.unknowns, strict=True):
            if times:
                offset += times * self.column.space.read(name)
        return offset

    def _with(self, values: Array, offset: int = 0, unknowns: Unknowns = NO_UNKNOWNS) -> ByOutcome:
        return ByOutcome(Column(self.column.space, values), offset, unknowns)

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
        return bool(self.column.space.one_of(self.column.now() < cut))

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, int):
            return bool(self.column.space.one_of(self.values() == other))
        return super().__eq__(other)

    def __neg__(self) -> ByOutcome:
        modifier, bonus = self.unknowns
        return self._with(-self.column.now(), -self.offset, (-modifier, -bonus))

    def __add__(self, other: Any) -> Any:
        if isinstance(other, int):
            return ByOutcome(self.column, self.offset + other, self.unknowns)
        if self._shares_rows(other):
            unknowns = self.unknowns[0] + other.unknowns[0], self.unknowns[1] + other.unknowns[1]
            return self._with(self.column.now() + other.column.now(), self.offset + other.offset, unknowns)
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
