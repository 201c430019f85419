"""Probability mass functions in whole weights, and those of sums, extremes and kept dice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from math import comb
from operator import add, mul


@dataclass(frozen=True)
class Pmf:
    """The totals that dice can show, in rising order, and their weights. If `open`, the last is "that or more"."""

    totals: tuple[int, ...]
    weights: tuple[int, ...]
    open: bool = False

    @classmethod
    def of(cls, weights: dict[int, int], cut: int | None = None) -> Pmf:
        """All totals from `cut` up become one."""
        merged: Counter[int] = Counter()
        for total, weight in weights.items():
            merged[total if cut is None else min(total, cut)] += weight
        totals = tuple(sorted(total for total, weight in merged.items() if weight))
        return cls(totals, tuple(merged[total] for total in totals), totals[-1] == cut)

    @cached_property
    def weight_before(self) -> list[int]:
        """By position, and last for all of the totals."""
        return [0, *accumulate(self.weights)]

    def chance(self, first: int, last: int) -> Fraction:
        """The chance of a total from position `first` to position `last`."""
        before = self.weight_before
        return Fraction(before[last + 1] - before[first], before[-1])

    def _sums(self, other: Pmf) -> dict[int, int]:
        weights: Counter[int] = Counter()
        for mine, my_weight in zip(self.totals, self.weights, strict=True):
            for theirs, their_weight in zip(other.totals, other.weights, strict=True):
                weights[mine + theirs] += my_weight * their_weight
        return weights

    def _extremes(self, other: Pmf, highest: bool) -> dict[int, int]:
        """The highest is at most some total when both are, and the lowest at least."""
        totals = sorted({*self.totals, *other.totals}, reverse=not highest)
        by_total = (dict(zip(each.totals, each.weights, strict=True)) for each in (self, other))
        both = map(mul, *(accumulate([own.get(total, 0) for total in totals], initial=0) for own in by_total))
        return {total: now - before for total, (before, now) in zip(totals, pairwise(both), strict=True)}

    def combine(self, other: Pmf, rule: Callable[[int, int], int]) -> Pmf:
        """`rule` is add, max or min. The result is known up to the least that an open end gives."""
        weights = self._sums(other) if rule is add else self._extremes(other, rule is max)
        unsure = [
            rule(one.totals[-1], total)
            for one, another in ((self, other), (other, self))
            if one.open
            for total in another.totals
            if (another.open and total == another.totals[-1])
            or rule(one.totals[-1], total) != rule(abs(one.totals[-1]) + abs(total) + 1, total)
        ]
        return Pmf.of(weights, min(unsure, default=None))


def kept_pmf(die: Pmf, count: int, kept: int, best: bool, worth: Callable[[int], int] = int) -> Pmf:
    """Of the sum of the `kept` highest (or lowest) of `count` dice, each counted for the `worth` of its face.

    It goes through the faces, those kept first, deciding how many of the dice show each.
    """
    if kept == 0:
        return Pmf((0,), (1,))
    if kept == count and die.open:
        return _open_sum(die, count)
    if kept == count and worth is int:
        half = kept_pmf(die, count // 2, count // 2, best)
        return half.combine(half, add).combine(die, add) if count % 2 else half.combine(half, add)
    ways: dict[tuple[int, int], int] = {(0, 0): 1}  # by dice placed and their sum
    weights: Counter[int] = Counter()
    later = sum(die.weights)
    for face, weight in sorted(zip(die.totals, die.weights, strict=True), reverse=best):
        later -= weight
        onward: Counter[tuple[int, int]] = Counter()
        for (placed, total), number in ways.items():
            left, wanted = count - placed, kept - placed
            enough = (weight + later) ** left
            for showing in range(wanted):
                these = comb(left, showing) * weight**showing
                onward[placed + showing, total + showing * worth(face)] += number * these
                enough -= these * later ** (left - showing)
            weights[total + wanted * worth(face)] += number * enough
        ways = onward
    return Pmf.of(weights, die.totals[-1] + (kept - 1) * die.totals[0] if die.open else None)


def _open_sum(die: Pmf, count: int) -> Pmf:
    """Of dice whose weights are long numbers, by J. C. P. Miller's recurrence for the power of a polynomial."""
    lowest_total, first = die.totals[0], die.weights[0]
    steps = [(total - lowest_total, weight) for total, weight in zip(die.totals[1:], die.weights[1:], strict=True)]
    powers = [first**count]
    for over in range(1, die.totals[-1] - lowest_total):
        terms = (((count + 1) * step - over) * weight * powers[over - step] for step, weight in steps if step <= over)
        powers.append(sum(terms) // (over * first))
    weights = dict(enumerate([*powers, sum(die.weights) ** count - sum(powers)], count * lowest_total))
    return Pmf.of(weights, cut=max(weights))
