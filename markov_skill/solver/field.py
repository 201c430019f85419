"""Exact weights. A chain has few different ones, so arrays hold their numbers and each sum is worked out once."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct, objects, run_lengths
from markov_skill.chain import ByLane
from markov_skill.solver.flow import Apart


class TooLong(Exception):
    """The fraction is past the size up to which answers are exact."""


class Field(NamedTuple):
    """The kind of exact number: a fraction of some kind of integer, one for each lane, or a rational function."""

    lift: Callable[[Any], Any]
    lcm: Callable[..., Any]
    ratio: Callable[[Any, Any], Any]
    bits: Callable[[Any], int]
    gcd: Callable[[Any, Array], Any] | None = None
    """Of one whole number and an array of them."""
    watch: Callable[[Array], None] | None = None
    """Sees each stage's numerators, where their size cannot be told beforehand."""
    shape: tuple[int, ...] = ()
    """Of one whole number, which is an array if there are lanes."""

    def array(self, wholes: Sequence[Any]) -> Array:
        return np.array(wholes, object).reshape(-1, *self.shape) if self.shape else objects(wholes)


def integers(large: bool) -> Field:
    """GMP's are faster, but take as long to import as a small challenge takes to solve."""
    if not large:
        return Field(Fraction, math.lcm, Fraction, int.bit_length, lambda one, more: math.gcd(one, *more))
    import gmpy2

    return Field(gmpy2.mpq, gmpy2.lcm, gmpy2.mpq, gmpy2.bit_length, lambda one, more: gmpy2.gcd(one, *more))


def in_lanes(field: Field, lanes: int) -> Field:
    """Each lane has its own denominators, so its numbers are no longer than they would be alone."""
    gcd = field.gcd
    return Field(
        lambda weight: ByLane(map(field.lift, weight if isinstance(weight, tuple) else [weight] * lanes)),
        lambda *wholes: objects([*map(field.lcm, *wholes)]),
        field.ratio,
        lambda whole: max(map(field.bits, whole)),
        gcd and (lambda one, more: objects([*map(gcd, one, more.T)])),
        shape=(lanes,),
    )


def as_fraction(number: Any) -> Fraction:
    """Fraction takes any rational that is already in lowest terms without reducing it again."""
    if isinstance(number, Fraction):
        return number
    fraction = Fraction(0)
    fraction._numerator, fraction._denominator = int(number.numerator), int(number.denominator)  # type: ignore[attr-defined]
    return fraction


class Weights:
    """The arithmetic of numbered weights. It gives up once it has made `budget` bits of them."""

    def __init__(self, field: Field, weights: Sequence[Any], budget: float) -> None:
        self.field, self.budget = field, budget
        self.values = [field.lift(weight) for weight in weights]
        self._numbers = {value: number for number, value in enumerate(self.values)}
        self._one = self._number(field.lift(1))

    def _number(self, value: Any) -> int:
        number = self._numbers.setdefault(value, len(self.values))
        if number == len(self.values):
            self.values.append(value)
            self.budget -= (1000 + self.field.bits(value.denominator)) * math.prod(self.field.shape)
            if self.budget < 0:
                raise Apart if self.field.shape else TooLong
        return number

    def _pairwise(self, operation: Callable[[Any, Any], Any], left: Array, right: Array) -> Array:
        count, values = len(self.values), self.values
        pairs, which = distinct(left * count + right)
        numbers = [self._number(operation(values[pair // count], values[pair % count])) for pair in pairs.tolist()]
        return np.array(numbers, np.intp)[which]

    def ones(self, count: int) -> Array:
        return np.full(count, self._one)

    def products(self, left: Array, right: Array) -> Array:
        return self._pairwise(operator.mul, left, right)

    def sums(self, weights: Array, starts: Array) -> Array:
        totals, lengths = weights[starts], run_lengths(starts, len(weights))
        longer, taken = (lengths > 1).nonzero()[0], 1
        while longer.size:
            totals[longer] = self._pairwise(operator.add, totals[longer], weights[starts[longer] + taken])
            taken += 1
            longer = longer[lengths[longer] > taken]
        return totals

    def repeats(self, loops: Array) -> Array:
        try:
            return self._pairwise(lambda loop, one: one / (one - loop), loops, self.ones(len(loops)))
        except ZeroDivisionError:
            raise Apart from None

    def over_common_denominator(self, numbers: Sequence[int]) -> tuple[list[Any], Any]:
        values = [self.values[number] for number in numbers]
        common = self.field.lcm(self.values[self._one].denominator, *(value.denominator for value in values))
        return [value.numerator * (common // value.denominator) for value in values], common
