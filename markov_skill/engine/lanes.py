"""Runs the rules once for several values of `dc_shift`, each in a lane.

The shift reaches a rule as a lazy number. A check's margin is its die less the shift, so a question about it cuts each
lane's faces at another place, and the path goes on with a chance for every lane. A question about the shift itself
sends each lane to one side. A path that no lane can take is dropped.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import repeat
from math import inf
from operator import mul
from typing import Any

from markov_skill.chain import ByLane
from markov_skill.engine.lazy import Lazy, LazySource, find_value
from markov_skill.engine.path import Cut, DeadEnd, Die, Path, Revealed
from markov_skill.engine.tree import CUT, Leaf, Tree
from markov_skill.rules import Dice
from markov_skill.rules.dice.pmf import Pmf


class Shift(LazySource):
    """`dc_shift` as a lazy number. A comparison keeps only the lanes on one side of it."""

    __slots__ = ("path",)
    rank = 2

    def __init__(self, path: ShiftedPath) -> None:
        self.path = path

    def under(self, cut: int) -> bool:
        if self.low < cut <= self.high:
            if self.path.ask((CUT, None, cut), 2):
                self.low = cut
            else:
                self.high = cut - 1
            self.path.weigh([int(self.low <= shift <= self.high) for shift in self.path.shifts], 1)
        return self.high < cut

    def resolve(self) -> int:
        return find_value(self, self.low)


class ShiftedDie(Die):
    """A die that is compared with the shift. Its total less the shift is known to lie from `least` to `most`."""

    __slots__ = ("counts", "least", "most")
    path: ShiftedPath

    def __init__(self, path: ShiftedPath, dice: Dice) -> None:
        super().__init__(path, dice, dice.pmf.totals, dice.pmf.weight_before)
        self.least = -inf
        self.most = inf
        self.counts = [self.before[-1]] * len(path.shifts)
        """By lane, the weight of the totals that are left."""

    def less(self, other: LazySource) -> LazySource | None:
        return DieLessShift(self, other) if isinstance(other, Shift) else None

    def can_be_linked(self) -> bool:
        return (self.least, self.most) == (-inf, inf)

    def restrict(self, pmf: Pmf) -> None:
        super().restrict(pmf)
        self.counts = [self.before[-1]] * len(self.counts)

    def reveal(self, cut: Cut) -> None:
        if isinstance(cut, tuple):
            DieLessShift(self, self.path.shift).under(*cut)
        else:
            super().reveal(cut)

    def _narrow(self, first: int, end: int) -> None:
        totals, before = self.totals, self.before
        old_counts = self.counts
        self.counts = [
            before[bisect_left(totals, self.most + shift + 1, first, end)]
            - before[bisect_left(totals, self.least + shift, first, end)]
            for shift in self.path.shifts
        ]
        self.path.weigh(self.counts, [count or 1 for count in old_counts])
        self._keep_totals(first, end)

    def bound_margin(self, least: float, most: float, shift: Shift) -> None:
        """Keeps the totals that lie within these bounds in some lane."""
        self.least, self.most = least, most
        first = bisect_left(self.totals, least + shift.low, self.first, self.end)
        end = bisect_left(self.totals, most + shift.high + 1, self.first, self.end)
        self._narrow(first, end)


class DieLessShift(LazySource):
    """A die less the shift."""

    __slots__ = ("die", "shift")

    def __init__(self, die: ShiftedDie, shift: Shift) -> None:
        self.die, self.shift = die, shift
        self._update()

    @property
    def rank(self) -> int:  # type: ignore[override]
        return self.die.rank

    def _update(self) -> None:
        die, shift = self.die, self.shift
        self.low = int(max(die.least, die.low - shift.high))
        self.high = int(min(die.most, die.high - shift.low))

    def under(self, cut: int) -> bool:
        die = self.die
        if die.is_unbounded and cut + self.shift.high > die.high:
            raise die.too_high()
        self._update()
        if not self.low < cut <= self.high:
            return self.high < cut
        if die.low == die.high:
            return not self.shift.under(die.low - cut + 1)
        if die.links:  # its other scores must be drawn alike in every lane
            return die.under(cut + self.shift.resolve())
        die.check_unsealed((cut,))
        if die.path.ask((CUT, die.event, (cut,)), 2):
            die.bound_margin(cut, die.most, self.shift)
            return False
        die.bound_margin(die.least, cut - 1, self.shift)
        return True

    def resolve(self) -> int:
        return find_value(self, self.low)


class ShiftedPath(Path):
    """A path whose chance has a numerator and a denominator for each lane."""

    def __init__(self, tree: Tree, revealed: dict[Revealed, list[Cut]], shifts: Sequence[int]) -> None:
        self.shifts = shifts
        self.shift = Shift(self)
        super().__init__(tree, revealed, cache(_by_lane), Lazy(self.shift))

    def begin(self, node: int, code: int, repeats: Leaf | None = None) -> None:
        self.shift.low, self.shift.high = min(self.shifts), max(self.shifts)
        super().begin(node, code, repeats)

    def _begin_transition(self) -> None:
        super()._begin_transition()
        self.chance = (1,) * len(self.shifts), (1,) * len(self.shifts)

    def weigh(self, numerator: Any, denominator: Any) -> None:
        self.chance = _times(self.chance[0], numerator), _times(self.chance[1], denominator)
        if not any(self.chance[0]):
            raise DeadEnd

    def by_lane(self, number: Any) -> tuple[int, tuple[int, ...]]:
        if isinstance(number, Lazy) and number.source is self.shift:
            return number.offset, tuple(number.sign * shift for shift in self.shifts)
        return int(number), (0,) * len(self.shifts)

    def chance_by_lane(self, numerators: Sequence[int], denominators: Sequence[int]) -> Any:
        return self.ratio(tuple(numerators), tuple(denominators))

    def roll(self, dice: Dice) -> Die:
        self.dice.append(ShiftedDie(self, dice))
        return self.dice[-1]


def _times(by_lane: Sequence[int], factor: int | list[int]) -> tuple[int, ...]:
    return tuple(map(mul, by_lane, factor if isinstance(factor, list) else repeat(factor)))


def _by_lane(numerators: Sequence[int], denominators: Sequence[int]) -> ByLane:
    return ByLane(map(Fraction, numerators, denominators))
