"""Rational functions, as the weights of a chain whose chances are symbols. FLINT does the algebra."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

import flint

from markov_skill.arrays import Array
from markov_skill.errors import LimitError
from markov_skill.solver.field import Field

MOST_TERMS = 20_000
MOST_TERMS_IN_ALL = 30_000_000


class RationalFunction:
    """Two polynomials with no common factor. It mixes with whole numbers and fractions."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: Any, denominator: Any) -> None:
        common = numerator.gcd(denominator)
        if denominator.leading_coefficient() < 0:
            common = -common
        self.numerator, self.denominator = numerator / common, denominator / common

    def __add__(self, other: Any) -> RationalFunction:
        numerator = self.numerator * other.denominator + other.numerator * self.denominator
        return RationalFunction(numerator, self.denominator * other.denominator)

    __radd__ = __add__

    def __sub__(self, other: Any) -> RationalFunction:
        return self.__add__(other * -1)

    def __mul__(self, other: Any) -> RationalFunction:
        return RationalFunction(self.numerator * other.numerator, self.denominator * other.denominator)

    def __truediv__(self, other: Any) -> RationalFunction:
        return RationalFunction(self.numerator * other.denominator, self.denominator * other.numerator)

    def __bool__(self) -> bool:
        return not self.numerator.is_zero()

    def __eq__(self, other: Any) -> bool:
        return bool(self.numerator == other.numerator and self.denominator == other.denominator)

    def __hash__(self) -> int:
        return hash((str(self.numerator), str(self.denominator)))


class Functions:
    """The rational functions in so many symbols."""

    def __init__(self, count: int) -> None:
        ring = flint.fmpz_mpoly_ctx.get(("x", max(1, count)), "lex")
        self.symbols: Sequence[Any] = ring.gens()
        self._one = ring.constant(1)
        self._terms = 0
        self.field = Field(self._convert, self.ratio, _lcm, len, watch=self._watch)

    def ratio(self, numerator: Any, denominator: Any) -> RationalFunction:
        return RationalFunction(self._one * numerator, self._one * denominator)

    def _convert(self, weight: Any) -> RationalFunction:
        return self.ratio(weight.numerator, weight.denominator)

    def _watch(self, polynomials: Array) -> None:
        sizes = [len(self._one * each) if isinstance(each, int) else len(each) for each in polynomials]
        self._terms += sum(sizes)
        if max(sizes) > MOST_TERMS or self._terms > MOST_TERMS_IN_ALL:
            raise LimitError(
                f"The formula grows past the limit of {MOST_TERMS:,} terms, or {MOST_TERMS_IN_ALL:,} on the way. "
                "Make the challenge smaller, or use fewer symbols."
            )


def _lcm(*polynomials: Any) -> Any:
    return reduce(lambda one, other: one * (other / one.gcd(other)), polynomials)
