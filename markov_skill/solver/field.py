"""Exact weights. A chain has few different ones, so arrays hold their numbers and each sum is worked out once.

Python's own integers are the fastest for short numbers. FLINT is loaded, and takes over, once they grow long.
"""

from __future__ import annotations

import math
import numbers
import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from markov_skill.arrays import Array, distinct, objects, pair_keys, run_lengths
from markov_skill.chain import ByLane
from markov_skill.limits import Effort
from markov_skill.number import Number
from markov_skill.solver.flow import SplitLanes


class TooLong(Exception):
    """The fraction is past the size up to which answers are exact."""


class Field(NamedTuple):
    """The kind of exact number: a fraction, one for each lane, or a rational function.

    Each is a ratio of two *wholes*: integers, an integer for each lane, or polynomials.
    """

    convert: Callable[[Any], Any]
    """A chain's weight, as such a number."""
    answer: Callable[[Any, Any], Any]
    """The ratio of two wholes of one lane, as the solver gives it out."""
    lcm: Callable[..., Any]
    size: Callable[[Any], int]
    """Of a whole, in bits or in terms."""
    gcd: Callable[[Any, Array], Any] | None = None
    """Of one whole and an array of them."""
    watch: Callable[[Array], None] | None = None
    """Sees each stage's numerators, where their size cannot be told beforehand."""
    shape: tuple[int, ...] = ()
    """Of one whole, which is an array if there are lanes."""
    for_long: Callable[[], Field] | None = None
    """Makes a field of the same numbers that is faster where they are long."""

    def array(self, wholes: Sequence[Any]) -> Array:
        return np.array(wholes, object).reshape(-1, *self.shape) if self.shape else objects(wholes)


@numbers.Rational.register
class LowestTerms(NamedTuple):
    """`Fraction` copies a rational without reducing it again, which would take quadratic time."""

    numerator: int
    denominator: int


def _flint_fractions() -> Field:
    from flint import fmpq, fmpz

    def answer(numerator: Any, denominator: Any) -> Number:
        ratio = fmpq(numerator, denominator)
        terms: Any = LowestTerms(int(ratio.p), int(ratio.q))
        return Number.of(Fraction(terms))

    return Field(
        lambda weight: fmpq(weight.numerator, weight.denominator),
        answer,
        lambda *wholes: reduce(fmpz.lcm, wholes, fmpz(1)),
        lambda whole: whole.bit_length(),
        lambda one, more: reduce(fmpz.gcd, more, fmpz(one)),
    )


FRACTIONS = Field(
    Fraction,
    lambda numerator, denominator: Number.of(Fraction(numerator, denominator)),
    math.lcm,
    int.bit_length,
    lambda one, more: math.gcd(one, *more),
    for_long=_flint_fractions,
)


def in_lanes(field: Field, lanes: int) -> Field:
    """The field of one such number for each lane. Each has its own denominator, so is no longer than it is alone."""
    gcd, for_long = field.gcd, field.for_long
    return Field(
        lambda weight: ByLane(map(field.convert, weight if isinstance(weight, tuple) else [weight] * lanes)),
        field.answer,
        lambda *wholes: objects([*map(field.lcm, *wholes)]),
        lambda whole: max(map(field.size, whole)),
        gcd and (lambda one, more: objects([*map(gcd, one, more.T)])),
        shape=(lanes,),
        for_long=for_long and (lambda: in_lanes(for_long(), lanes)),
    )


class Weights:
    """The arithmetic of numbered weights. It gives up once it has made `budget` bits of them."""

    def __init__(self, field: Field, weights: Sequence[Any], budget: float) -> None:
        self.budget, self._bits_made = budget, 0
        self._hold(field, weights)
        self._one = self._number(field.convert(1))

    def _hold(self, field: Field, weights: Sequence[Any]) -> None:
        self.field = field
        self.values = [field.convert(weight) for weight in weights]
        self._numbers = {value: number for number, value in enumerate(self.values)}

    def use_field_for_long(self) -> None:
        """Changes to the field that is faster for long numbers. The weights keep their numbers."""
        if self.field.for_long:
            self._hold(self.field.for_long(), self.values)

    @property
    def one(self) -> Any:
        """The whole 1."""
        return self.values[self._one].denominator

    def _number(self, value: Any) -> int:
        number = self._numbers.setdefault(value, len(self.values))
        if number == len(self.values):
            self.values.append(value)
            self._bits_made += (1000 + self.field.size(value.denominator)) * math.prod(self.field.shape)
            if self._bits_made > self.budget:
                raise SplitLanes if self.field.shape else TooLong
        return number

    def _pairwise(self, operation: Callable[[Any, Any], Any], left: Array, right: Array) -> Array:
        if self._bits_made > Effort.heuristics.flint_weight_bits:
            self.use_field_for_long()
        count = len(self.values)
        values = self.values
        pairs, which = distinct(pair_keys(left, right, count))
        found = [self._number(operation(values[pair // count], values[pair % count])) for pair in pairs.tolist()]
        return np.array(found, np.intp)[which]

    def ones(self, count: int) -> Array:
        return np.full(count, self._one)

    def products(self, left: Array, right: Array) -> Array:
        return self._pairwise(operator.mul, left, right)

    def sums(self, weights: Array, starts: Array) -> Array:
        totals = weights[starts]
        lengths = run_lengths(starts, len(weights))
        longer = (lengths > 1).nonzero()[0]
        taken = 1
        while longer.size:
            totals[longer] = self._pairwise(operator.add, totals[longer], weights[starts[longer] + taken])
            taken += 1
            longer = longer[lengths[longer] > taken]
        return totals

    def geometric_sums(self, loops: Array) -> Array:
        try:
            return self._pairwise(lambda loop, one: one / (one - loop), loops, self.ones(len(loops)))
        except ZeroDivisionError:
            raise SplitLanes from None

    def over_common_denominator(self, weights: Sequence[int]) -> tuple[list[Any], Any]:
        """The numerators of these weights over their least common denominator, and that denominator."""
        values = [self.values[number] for number in weights]
        common = self.field.lcm(self.one, *(value.denominator for value in values))
        return [value.numerator * (common // value.denominator) for value in values], common
